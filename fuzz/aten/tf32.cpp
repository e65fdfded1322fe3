#include "fuzz/aten/tf32.h"

#include <ATen/Context.h>
#include <c10/util/ScopeExit.h>

#include <optional>

#include <shapefuzz/device.h>

namespace sf::aten {
namespace {

struct Switches {
  bool for_convolutions;
  bool for_products;
  bool is_medium;
};

/// LibTorch refuses to read these once a program has used its switches for single operators. Such a
/// program has chosen its precision, and states its tolerance.
std::optional<Switches> read_switches() {
  try {
    const at::Float32MatmulPrecision products = at::globalContext().float32MatmulPrecision();
    return Switches{.for_convolutions = at::globalContext().allowTF32CuDNN(),
                    .for_products = products != at::Float32MatmulPrecision::HIGHEST,
                    .is_medium = products == at::Float32MatmulPrecision::MEDIUM};
  } catch (const c10::Error&) {
    return std::nullopt;
  }
}

void set(const Switches& switches) {
  const char* lowered = switches.is_medium ? "medium" : "high";
  at::globalContext().setAllowTF32CuDNN(switches.for_convolutions);
  at::globalContext().setFloat32MatmulPrecision(switches.for_products ? lowered : "highest");
}

}  // namespace

bool allows_tf32() {
  const std::optional<Switches> now = read_switches();
  return now && (now->for_products || (now->for_convolutions && device_name() == "cuda"));
}

void without_tf32(const std::function<void()>& work) {
  const std::optional<Switches> before = read_switches();
  const auto restore = c10::make_scope_exit([&] {
    if (before) set(*before);
  });
  if (before) set({});
  work();
}

}  // namespace sf::aten
