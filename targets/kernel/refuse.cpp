#include "targets/kernel/refuse.h"

#include <algorithm>

namespace sf::kernel {

std::string to_string(Sizes sizes) {
  std::string text = "[";
  for (const int64_t size : sizes) text += (text.size() > 1 ? "," : "") + std::to_string(size);
  return text + "]";
}

void require_valid(std::string_view call, std::string_view name, const View& view, int64_t index) {
  const auto label = [&] {
    return std::string(name) + (index < 0 ? "" : " " + std::to_string(index));
  };
  const auto is_negative = [](int64_t value) { return value < 0; };
  if (view.strides.size() != view.sizes.size() || std::ranges::any_of(view.sizes, is_negative) ||
      std::ranges::any_of(view.strides, is_negative)) {
    refuse(call, label(), " has shape ", view.sizes, " and strides ", view.strides,
           "; each axis needs a size and a stride of at least 0");
  }
  if (view.data == nullptr && view.numel() > 0) {
    refuse(call, label(), " has shape ", view.sizes, " but no data");
  }
  if ((reinterpret_cast<uintptr_t>(view.data) & (size_of(view.type) - 1)) != 0) {
    refuse(call, label(), " is not aligned to its ", view.type, " elements");
  }
}

void require_shape(std::string_view call, std::string_view name, const View& view, Type type,
                   Sizes sizes) {
  require_valid(call, name, view);
  if (!std::ranges::equal(view.sizes, sizes)) {
    refuse(call, name, " has shape ", view.sizes, " but must have ", sizes);
  }
  if (view.type != type) refuse(call, name, " is ", view.type, " but must be ", type);
}

void require_output(std::string_view call, std::string_view name, const View& view, Type type,
                    Sizes sizes) {
  require_shape(call, name, view, type, sizes);
  if (!view.is_contiguous()) {
    refuse(call, name, " has shape ", view.sizes, " and strides ", view.strides,
           " but must be contiguous");
  }
}

void refuse_without_cuda(std::string_view call) {
  refuse(call, "the kernels were built without CUDA; build them with nvcc on the PATH");
}

}  // namespace sf::kernel
