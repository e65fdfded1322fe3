#include "fuzz/checks/readings.h"

#include <fmt/format.h>

#include "fuzz/checks/comparison.h"

namespace sf::checks {

std::optional<std::string> difference(Subject& subject, size_t output, const View& view,
                                      const Variant& variant, Effort effort) {
  const Array& own = subject.outputs()[output];
  Comparison comparison{.arguments = subject.arguments(),
                        .got = view(own),
                        .want = variant.view(variant.result),
                        .rules = subject.rules};
  if (effort == Effort::measure) {
    const auto like = [](const Array& result, const Array& first, const View& seen) {
      return result.defined() && result.shape() == first.shape() ? seen(result) : Array();
    };
    comparison.got_for = [&, like](const Arguments& arguments) {
      return like(output_of(subject.function(), output)(arguments), own, view);
    };
    comparison.want_for = [&, like](const Arguments& arguments) {
      return like(output_of(subject.function(), variant.output)(variant.change(arguments)),
                  variant.result, variant.view);
    };
  }
  const auto wrong = difference(comparison, subject.evidence);
  return wrong ? std::optional(output_prefix(output, subject.outputs()) + *wrong) : std::nullopt;
}

Outputs outputs_for(Subject& subject, const Arguments& arguments, std::string_view label,
                    std::string_view when) {
  Outputs outputs = call_or_fail(subject.function(), arguments, label, when).outputs;
  if (outputs.size() != subject.outputs().size())
    fail(label,
         fmt::format("got {} outputs, and {} {}", subject.outputs().size(), outputs.size(), when));
  return outputs;
}

}  // namespace sf::checks
