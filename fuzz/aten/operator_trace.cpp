#include "fuzz/aten/operator_trace.h"

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include <optional>

#include "fuzz/engine/hash.h"
#include "fuzz/property/backend.h"

namespace sf::aten {
namespace {

// LibTorch's callbacks take no context.
std::function<void(uint64_t)> add_trait;

std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& call) {
  uint64_t trait = engine::combine(0, call.name());
  std::optional<at::IntArrayRef> first;
  for (const c10::IValue& argument : call.inputs()) {
    if (!argument.isTensor()) continue;
    const at::Tensor& tensor = argument.toTensor();
    if (!tensor.defined() || tensor.is_nested()) continue;
    if (first) trait = engine::combine(trait, runner::broadcast_pattern(*first, tensor.sizes()));
    first = first.value_or(tensor.sizes());
  }
  add_trait(trait);
  at::enableRecordFunction(false);
  return nullptr;
}

void leave(const at::RecordFunction& /*call*/, at::ObserverContext* /*context*/) {
  at::enableRecordFunction(true);
}

}  // namespace

void trace_operators(std::function<void(uint64_t)> add) {
  add_trait = std::move(add);
  at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave)
                                 .needsInputs(true)
                                 .scopes({at::RecordScope::FUNCTION}));
}

}  // namespace sf::aten
