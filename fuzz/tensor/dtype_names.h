// The ways in which people spell dtypes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf::tensor {

/// Takes "f32", "float32" and "torch.float32", in either case. "float" and "int" are not dtypes:
/// their widths differ between libraries.
std::optional<DType> dtype_named(std::string_view spelling);

/// "bool", "u8", ... "f64".
std::vector<std::string> dtype_names();

}  // namespace sf::tensor
