// For generators whose bounds only keep cases cheap. docs/large.md is the guide.
#pragma once

#include <cstdint>
#include <string_view>

#include <shapefuzz/source.h>

namespace sf {

/// Whether the case being drawn is one of the few very large ones of a long search.
bool is_very_large(Source& source);

/// As `source.dim`, but a very large case may go beyond `hi`. The target may refuse such a case.
int64_t dim_or_more(Source& source, std::string_view name, int64_t lo, int64_t hi);

}  // namespace sf
