#include "fuzz/checks/subject.h"

#include <fmt/format.h>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/random.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/large.h"
#include "fuzz/property/trial.h"

namespace sf::checks {
namespace {

Layout layout_of(Incoming incoming, int64_t rank) {
  Layout layout;
  if (rank == 0) return layout;
  if (incoming == Incoming::transposed) {
    for (int64_t axis = rank; axis-- > 0;) layout.order.push_back(axis);
  } else if (incoming == Incoming::sliced) {
    layout = {.step = Layout::Axis{.axis = rank - 1, .by = 2}, .offset = 1};
  } else if (incoming == Incoming::expanded_rows) {
    layout.expand = 0;
  }
  return layout;
}

Array incoming_gradient(const Backward& backward, size_t output, DType dtype, const Shape& shape) {
  const bool is_given =
      output < backward.weights.size() && backward.weights[output].array.shape() == shape;
  Array weights =
      is_given ? backward.weights[output].array.to(dtype) : weights_for(output, dtype, shape);
  if (backward.incoming == Incoming::contiguous || weights.numel() == 0) return weights;
  const Array gradient = backward.incoming == Incoming::expanded
                             ? weights.as_strided(shape, Shape(shape.size(), 0), 0)
                             : weights.copy(layout_of(backward.incoming, std::ssize(shape)));
  return backward.is_copied ? gradient.copy() : gradient;
}

}  // namespace

const Returned& Subject::returned() {
  if (!returned_) {
    given_ = cloned(arguments());
    runner::current_backend().before_case();
    try {
      returned_ = function_.call({.arguments = given_});
    } catch (const std::exception&) {
      // The checks give the verdict, so here even an `assert` is a precondition.
      if (runner::is_past_usual_bounds &&
          runner::skips_refused_size(runner::read_current_exception()))
        throw engine::Discard{};
      throw;
    }
  }
  return *returned_;
}

const Arguments& Subject::arguments_after_call() {
  outputs();
  return given_;
}

Arguments cloned(const Arguments& arguments) {
  return with_arrays(arguments, [](const Operand& operand) { return operand.array.clone(); });
}

Returned call(const Function& function, const Arguments& arguments,
              const std::optional<Backward>& backward) {
  runner::restart_timeout();
  runner::current_backend().before_case();
  const Arguments copies = cloned(arguments);
  detail::Call one{.arguments = copies};
  std::vector<size_t> tracked;
  if (backward) {
    one.incoming = [&](size_t output, DType dtype, const Shape& shape) {
      tracked.push_back(output);
      return incoming_gradient(*backward, output, dtype, shape);
    };
  }
  Returned returned = function.call(one);
  returned.tracked = std::move(tracked);
  return returned;
}

std::optional<Returned> try_call(const Function& function, const Arguments& arguments,
                                 const std::optional<Backward>& backward) {
  std::optional<Returned> returned;
  try {
    refuses([&] { returned = call(function, arguments, backward); });
  } catch (const engine::Discard&) {
    return std::nullopt;
  }
  return returned;
}

Returned call_or_fail(const Function& function, const Arguments& arguments, std::string_view label,
                      std::string_view when, const std::optional<Backward>& backward) {
  try {
    return call(function, arguments, backward);
  } catch (const std::exception&) {
    const runner::Thrown thrown = runner::read_current_exception();
    if (!thrown.is_refusal) throw;
    if (runner::skips_refused_size(thrown)) throw engine::Discard{};
    fail(fmt::format("{}: raised", label), fmt::format("{} it raised: {}", when, thrown.message));
  }
}

Function preceded_by(const Function& function, std::function<Arguments(const Arguments&)> change) {
  return {.call = [&function, change = std::move(change)](const detail::Call& one) {
    return function.call({change(one.arguments), one.wants_outputs, one.incoming});
  }};
}

Function widened(const Function& function, DType dtype) {
  return preceded_by(function, [dtype](const Arguments& given) { return widened(given, dtype); });
}

double weight(size_t output, int64_t position) {
  if (output == 0 && position == 0) return 1;
  // Sixty-fourths, which every floating dtype holds.
  engine::Random random(engine::combine(output, position));
  const double size = static_cast<double>(random.between(32, 96)) / 64;
  return random.percent(50) ? size : -size;
}

Array weights_for(size_t output, DType dtype, const Shape& shape) {
  std::vector<double> weights(static_cast<size_t>(numel(shape)));
  for (int64_t position = 0; position < std::ssize(weights); ++position) {
    weights[position] = weight(output, position);
  }
  return Array::from_reals(dtype, shape, weights);
}

std::string output_prefix(size_t output, const Outputs& outputs) {
  return outputs.size() == 1 ? "" : fmt::format("output {}: ", output);
}

}  // namespace sf::checks
