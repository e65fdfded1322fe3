// The properties of compiled code. A case of one is a history of calls, since a graph that was made
// for one shape is reused for another.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <shapefuzz/large.h>

#include "fuzz/checks/constraints.h"
#include "fuzz/engine/build.h"
#include "fuzz/property/history.h"
#include "fuzz/property/unchecked.h"
#include "python/native/arrays.h"
#include "python/native/session.h"

namespace sf::python {
namespace {

using signature::Input;

constexpr int64_t most_calls = 32;

/// A name, and what starts a session.
using Stage = std::pair<std::string, py::object>;

struct Stages {
  signature::Signature signature;
  /// The last is tested. The others come before it, and may be where a fault begins.
  std::vector<Stage> stages;
  std::optional<Tolerance> tolerance;
  /// An exported program takes the strides of its example for granted.
  bool takes_layouts = true;
  int64_t most_paths = 0;
};

class HistoryTrial final : public runner::History {
 public:
  HistoryTrial(const Stages& plan, Source& source) : plan_(plan) {
    source.favour_long_list();
    calls_ =
        source.list("calls", 1, most_calls, [&](Source&) { return draw(plan.signature, source); });
    for (const auto& [name, value] : calls_.back().dims) source.note(name, value);
    if (plan.takes_layouts) return;
    for (Input& input : calls_) input.arguments = checks::contiguous(input.arguments);
  }

  std::vector<std::string> constraints() const override {
    return checks::constraints_of(plan_.signature, calls_.back().dims);
  }
  int64_t most_paths() const override { return plan_.most_paths; }

  void run() const override {
    if (!py::module_::import("shapefuzz._guards").attr("request").is_none())
      return Session(plan_.stages.back().second, plan_.signature).trace(calls_.back());
    checks::allowing_tf32([&](DType precision) { check(precision); }, [&] { check(f64); });
  }

  void show(Description& description) const override {
    for (size_t call = 0; call + 1 < calls_.size(); ++call)
      describe(plan_.signature, calls_[call], description, INT64_MAX,
               fmt::format("before[{}]", call));
    describe(plan_.signature, calls_.back(), description);
  }

 private:
  struct WrongCall {
    size_t call = 0;
    Mismatch mismatch;
  };

  /// Makes the first `count` calls.
  std::optional<WrongCall> wrong_at(const Stage& stage, size_t count, DType precision) const {
    Session session(stage.second, plan_.signature);
    const checks::Rules rules{
        .tolerance = plan_.tolerance, .has_reference = true, .precision = precision};
    checks::Evidence evidence{.cause = "the function refused every call"};
    for (size_t call = 0; call < count; ++call) {
      runner::note_unreached_calls(calls_.size() - call - 1);
      const auto wrong = session.wrong_in(calls_[call], rules, evidence);
      if (!wrong) continue;
      const std::string place = call + 1 == calls_.size() ? "" : fmt::format("before[{}]: ", call);
      return WrongCall{
          call, {stage.first + (wrong->has_raised ? ": raised" : ""), place + wrong->message}};
    }
    std::string why = session.why_unchecked();
    if (why.empty()) why = evidence.why_unchecked();
    if (!why.empty()) runner::note_unchecked(stage.first, why);
    return std::nullopt;
  }

  void check(DType precision) const {
    std::optional<WrongCall> wrong = wrong_at(plan_.stages.back(), calls_.size(), precision);
    if (!wrong) return;
    for (const Stage& earlier : std::span(plan_.stages).first(plan_.stages.size() - 1)) {
      // What it gets wrong in a later call is another fault, which must not stand for this one.
      if (auto first = wrong_at(earlier, wrong->call + 1, precision)) {
        wrong = std::move(first);
        break;
      }
    }
    fail(wrong->mismatch.label, wrong->mismatch.message);
  }

  const Stages& plan_;
  std::vector<Input> calls_;
};

/// Dynamo's default, after which it runs a function eagerly.
constexpr int64_t recompile_limit = 8;
/// The first is static, and the second makes the dim dynamic.
constexpr int64_t sizes_tried = recompile_limit + 2;

bool may_recompile(const signature::Variable& variable) {
  return variable.role == signature::Variable::Role::size && !variable.is_ragged &&
         variable.range.hi - std::max<int64_t>(variable.range.lo, 2) + 1 >= sizes_tried;
}

engine::Node node_of(engine::Kind kind, const std::string& name, int64_t value) {
  engine::Node node{.kind = kind, .value = value};
  node.name = name;
  return node;
}

class RecompileTrial final : public detail::Trial {
 public:
  RecompileTrial(const Stages& plan, Source& source)
      : plan_(plan), input_(draw(plan.signature, source)) {}

  void run() const override {
    for (const signature::Variable& variable : plan_.signature.variables) {
      if (may_recompile(variable)) step_through(variable);
    }
  }

  void show(Description& description) const override {
    describe(plan_.signature, input_, description);
  }

 private:
  /// A contiguous input whose other sizes and options are the case's. Nothing if the signature has
  /// none.
  std::optional<Input> resized(const std::string& dim, int64_t size) const {
    using engine::Kind;
    engine::Node draft{.kind = Kind::group};
    for (const signature::Variable& variable : plan_.signature.variables) {
      const auto value = variable.name == dim ? size : engine::find_dim(input_.dims, variable.name);
      const bool is_flag = variable.role == signature::Variable::Role::flag;
      if (value && variable.options.empty())
        draft.children.push_back(
            node_of(is_flag ? Kind::flag : Kind::integer, variable.name, *value));
    }
    for (size_t index = 0; const signature::Parameter& parameter : plan_.signature.parameters) {
      const int64_t option = input_.arguments[index++].integer;
      if (parameter.kind == detail::ArgumentKind::choice)
        draft.children.push_back(node_of(Kind::choice, parameter.name, option));
    }
    std::optional<Input> input;
    engine::repair([&](Source& source) { input = draw(plan_.signature, source); }, draft,
                   int64_t{1} << 22);
    if (!input || engine::find_dim(input->dims, dim) != size) return std::nullopt;
    input->arguments = checks::ordinary(input->arguments, is_floating, 0);
    return input;
  }

  void step_through(const signature::Variable& variable) const {
    // Apart, since code that works in chunks compiles once for each number of them.
    constexpr size_t most_listed = 4 * sizes_tried;
    const int64_t least = std::max<int64_t>(variable.range.lo, 2);
    std::vector<int64_t> sizes;
    for (int64_t size = least;
         size <= std::min(variable.range.hi, least + 1024) && sizes.size() < most_listed; ++size) {
      if (resized(variable.name, size)) sizes.push_back(size);
    }
    if (std::ssize(sizes) < sizes_tried) return;
    Session session(plan_.stages.back().second, plan_.signature);
    std::vector<int64_t> compiled;
    const size_t stride = std::max<size_t>(sizes.size() / (sizes_tried + 2), 1);
    for (size_t next = 0; std::ssize(compiled) < sizes_tried;) {
      if (next >= sizes.size()) return;
      const std::optional<Input> input = resized(variable.name, sizes[next]);
      const std::optional<bool> compiles = input ? session.compiles_for(*input) : std::nullopt;
      if (compiles == false) return;
      if (compiles) compiled.push_back(sizes[next]);
      next += compiles ? stride : 1;
    }
    fail("recompiles",
         fmt::format("it compiles anew for each of {} = {}; after {} times, torch.compile gives up "
                     "and runs it eagerly. If that is intended, pass dynamic=False",
                     variable.name, fmt::join(compiled, ", "), recompile_limit));
  }

  const Stages& plan_;
  Input input_;
};

template <class Trial>
Contract contract_of(Stages stages) {
  const auto plan = std::make_shared<Stages>(std::move(stages));
  return {{{.generate = [plan](Source& source) {
    // An ordinary case already takes seconds.
    assume(!is_very_large(source));
    return std::make_unique<Trial>(*plan, source);
  }}}};
}

}  // namespace

void define_compiled(py::module_& module) {
  module.def("histories", [](std::string text, std::vector<Stage> stages,
                             const Tolerances& tolerance, bool takes_layouts, int64_t most_paths) {
    return contract_of<HistoryTrial>({signature::parse(std::move(text)), std::move(stages),
                                      tolerance_of(tolerance), takes_layouts, most_paths});
  });
  module.def("recompiles",
             [](std::string text, const py::object& start) -> std::optional<Contract> {
               Stages plan{signature::parse(std::move(text)), {{"", start}}};
               // A list of another length is another graph, whatever the function does.
               for (const signature::ListGroup& list : plan.signature.lists) {
                 if (list.length_variable)
                   plan.signature.variables[*list.length_variable].role =
                       signature::Variable::Role::integer;
               }
               if (std::ranges::none_of(plan.signature.variables, may_recompile))
                 return std::nullopt;
               return contract_of<RecompileTrial>(std::move(plan));
             });
}

}  // namespace sf::python
