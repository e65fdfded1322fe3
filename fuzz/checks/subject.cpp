#include "fuzz/checks/subject.h"

#include <fmt/format.h>

#include <shapefuzz/expect.h>

#include "fuzz/engine/drawer.h"
#include "fuzz/engine/random.h"
#include "fuzz/runner/backend.h"

namespace sf::checks {
namespace {

Array weights_of(size_t output, const Shape& shape) {
  std::vector<double> weights(static_cast<size_t>(numel(shape)));
  for (int64_t position = 0; position < std::ssize(weights); ++position) {
    weights[position] = weight(output, position);
  }
  return Array::from_reals(f64, shape, weights);
}

}  // namespace

const Outputs& Subject::outputs() {
  if (!outputs_) {
    given_ = cloned(arguments());
    runner::current_backend().before_case();
    outputs_ = function_.call({.arguments = given_}).outputs;
  }
  return *outputs_;
}

const Arguments& Subject::arguments_after_call() {
  outputs();
  return given_;
}

Arguments cloned(const Arguments& arguments) {
  return with_arrays(arguments, [](const Operand& operand) { return operand.array.clone(); });
}

Returned call(const Function& function, const Arguments& arguments, Gradients gradients) {
  runner::current_backend().before_case();
  return function.call({.arguments = cloned(arguments),
                        .weights = gradients == Gradients::yes ? weights_of : nullptr});
}

std::optional<Returned> try_call(const Function& function, const Arguments& arguments,
                                 Gradients gradients) {
  std::optional<Returned> returned;
  try {
    refuses([&] { returned = call(function, arguments, gradients); });
  } catch (const engine::Discard&) {
    return std::nullopt;
  }
  return returned;
}

Outputs call_or_fail(const Function& function, const Arguments& arguments, std::string_view label,
                     std::string_view when) {
  try {
    return call(function, arguments).outputs;
  } catch (const std::exception&) {
    const runner::Thrown thrown = runner::read_current_exception();
    if (!thrown.is_refusal) throw;
    fail(fmt::format("{}: raised", label), fmt::format("{} it raised: {}", when, thrown.message));
  }
}

double weight(size_t output, int64_t position) {
  if (output == 0 && position == 0) return 1;
  // Sixty-fourths, which every floating dtype holds.
  engine::Random random(engine::combine(output, position));
  const double size = static_cast<double>(random.between(32, 96)) / 64;
  return random.percent(50) ? size : -size;
}

std::string output_prefix(size_t output, const Outputs& outputs) {
  return outputs.size() == 1 ? "" : fmt::format("output {}: ", output);
}

std::string operand_name(const signature::Parameter& parameter, size_t position) {
  if (parameter.kind != detail::ArgumentKind::list) return parameter.name;
  return fmt::format("{}[{}]", parameter.name, position);
}

}  // namespace sf::checks
