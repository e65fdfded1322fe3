// The outputs of one call, as the measure for those of another that may round differently.
#pragma once

#include <shapefuzz/expect.h>

#include "fuzz/checks/subject.h"

namespace sf::checks {

class Yardstick {
 public:
  /// Whether a tie or a threshold within a few roundings of the input excuses any difference.
  enum class Jumps : uint8_t { excused, count };

  /// `outputs` are what `function` gave for `arguments`; `precision` is that of the other call.
  Yardstick(const Function& function, Arguments arguments, Outputs outputs, DType precision,
            std::optional<Tolerance> tolerance)
      : function_(function),
        arguments_(std::move(arguments)),
        outputs_(std::move(outputs)),
        precision_(precision),
        tolerance_(tolerance) {}

  const Outputs& outputs() const { return outputs_; }

  /// How `got` differs by more than rounding, if it does. It may call the function again.
  std::optional<std::string> difference(size_t output, const Array& got,
                                        Jumps jumps = Jumps::excused);
  std::optional<std::string> difference(const Outputs& got, Jumps jumps = Jumps::excused);

 private:
  /// The error that needs no excuse, and the least move that is a jump.
  struct Scale {
    double usual;
    double jump;
  };

  Scale scale_of(size_t output, const Array& got) const;
  std::vector<double> noisy_bounds(size_t output, const Array& got, Jumps jumps);

  const Function& function_;
  Arguments arguments_;
  Outputs outputs_;
  DType precision_;
  std::optional<Tolerance> tolerance_;
  /// Measured when first needed.
  std::vector<std::vector<double>> noise_;
};

/// The message of the Mismatch that `expect` throws.
std::optional<std::string> mismatch_of(const std::function<void()>& expect);

}  // namespace sf::checks
