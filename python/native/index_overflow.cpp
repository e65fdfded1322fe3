// `no_index_overflow`: a signature's cases with shapes past 32 bits, whose memory is never filled.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <shapefuzz/device.h>

#include "fuzz/property/unchecked.h"
#include "fuzz/signature/draw.h"
#include "fuzz/signature/solve.h"
#include "python/native/arrays.h"
#include "python/native/interpreter.h"

namespace sf::python {
namespace {

using signature::Signature;

constexpr std::string_view check_name = "no_index_overflow";
/// A smaller tensor has values, which may be indices.
constexpr int64_t most_filled = 1 << 16;

/// The signature, held to shapes of which one product is just past a power of two.
struct Stretch {
  std::string label;
  Signature signature;
};

/// Each tensor's elements, and each pair of sizes, since an output may be made of any two.
std::vector<std::string> products_in(const Signature& signature) {
  std::vector<std::string> products;
  const auto add = [&](const std::vector<std::string>& sizes) {
    const std::string product = fmt::to_string(fmt::join(sizes, "*"));
    if (!sizes.empty() && std::ranges::count(products, product) == 0) products.push_back(product);
  };
  for (const signature::Parameter& parameter : signature.parameters) {
    if (parameter.kind != detail::ArgumentKind::tensor) continue;
    std::vector<std::string> sizes;
    for (const signature::Formula& size : formulas_of(parameter.type)) {
      const auto is_variable = [&](const std::string& one) {
        return signature.variable(one).has_value();
      };
      if (!std::ranges::all_of(size.expression.names(), is_variable)) continue;
      const std::string& name = size.expression.root().name;
      sizes.push_back(name.empty() ? "(" + size.expression.text() + ")" : name);
    }
    add(sizes);
  }
  std::vector<std::string> earlier;
  for (const signature::Variable& variable : signature.variables) {
    if (variable.is_ragged || variable.role == signature::Variable::Role::flag) continue;
    for (const std::string& other : earlier) add({other, variable.name});
    earlier.push_back(variable.name);
  }
  return products;
}

/// Offsets in bytes reach 2^31 from 2^28 elements on.
std::vector<Stretch> stretches_of(const std::string& text) {
  std::vector<Stretch> stretches;
  const std::vector<std::string> products = products_in(signature::parse(text));
  for (int power = 28; power <= 32; ++power) {
    for (const std::string& product : products) {
      try {
        Signature held =
            signature::parse(fmt::format("{0}\n; where {1} > {2}; where {1} < {3}", text, product,
                                         int64_t{1} << power, int64_t{1} << 34));
        if (!can_be_met(held, box_of(held))) continue;
        stretches.push_back({fmt::format("{} > 2^{}", product, power), std::move(held)});
      } catch (const signature::SignatureError&) {
        // Its bounds do not reach so far.
      }
    }
  }
  if (stretches.empty()) {
    throw runner::InputError(
        fmt::format("{}: the signature allows no tensor of over 2^28 elements; raise a bound, as "
                    "in \"B in 1..1048576\"",
                    check_name));
  }
  return stretches;
}

struct Overflow {
  std::vector<Stretch> stretches;
  py::object execute;
};

class OverflowTrial final : public detail::Trial {
 public:
  OverflowTrial(const Overflow& plan, Source& source) : plan_(plan) {
    std::vector<std::string_view> labels;
    labels.reserve(plan.stretches.size());
    for (const Stretch& stretch : plan.stretches) labels.emplace_back(stretch.label);
    signature_ = &plan.stretches[source.choice("large", labels)].signature;
    input_ = draw(*signature_, source, most_filled);
  }

  void run() const override {
    if (device_name() != "simt")
      runner::refuse_property(R"(no_index_overflow needs device="simt")");
    const simt::Control& control = simt_control();
    std::string refusal;
    {
      control.set_sampled(true);
      const std::shared_ptr<void> restore(nullptr, [&](void*) { control.set_sampled(false); });
      try {
        function_of(plan_.execute).call({.arguments = input_.arguments});
      } catch (const Raised& raised) {
        // Code that refuses such a shape has no overflow.
        refusal = "the function raised " + raised.thrown.type + ": " + raised.thrown.message;
      }
    }
    const simt::Report report = simt::judge_case(control);
    if (!refusal.empty()) {
      runner::note_unchecked(check_name,
                             refusal.substr(0, std::min<size_t>(refusal.find('\n'), 200)));
    } else if (report.launches == 0) {
      runner::note_unchecked(check_name, "no kernel of yours was launched");
    } else if (report.cut_short != nullptr) {
      runner::note_gap(check_name, fmt::format("a block of {:.200} was too long to run to its end",
                                               report.cut_short));
    }
  }

  void show(Description& description) const override {
    describe(*signature_, input_, description, most_filled);
  }

 private:
  const Overflow& plan_;
  const Signature* signature_;
  signature::Input input_;
};

}  // namespace

void define_index_overflow(py::module_& module) {
  module.attr("MOST_FILLED") = most_filled;
  module.def("with_index_overflow", [](const std::optional<Contract>& others,
                                       const std::string& text, py::object execute) {
    const auto plan = std::make_shared<Overflow>(Overflow{stretches_of(text), std::move(execute)});
    Contract contract = others.value_or(Contract{});
    contract.properties.push_back(
        {.id = std::string(check_name), .generate = [plan](Source& source) {
           return std::make_unique<OverflowTrial>(*plan, source);
         }});
    return contract;
  });
}

}  // namespace sf::python
