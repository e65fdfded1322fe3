// All that can be told about some arguments, down to each byte of their storage.
#pragma once

#include <ATen/core/Tensor.h>

#include <sstream>
#include <string>
#include <vector>

inline std::string dump(const at::Tensor& x, std::vector<at::Tensor> tensors,
                        const at::Tensor& mask, int64_t k, double real, bool keep) {
  tensors.insert(tensors.end(), {x, mask});
  std::ostringstream text;
  for (const at::Tensor& tensor : tensors) {
    text << tensor.dtype() << tensor.sizes() << tensor.strides() << tensor.storage_offset()
         << tensor.requires_grad() << tensor.is_leaf();
    const auto* bytes = static_cast<const unsigned char*>(tensor.storage().data());
    for (size_t index = 0; index < tensor.storage().nbytes(); ++index)
      text << ' ' << int{bytes[index]};
    text << '\n';
  }
  text << k << ' ' << std::hexfloat << real << ' ' << keep << '\n';
  return text.str();
}
