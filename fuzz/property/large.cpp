#include "fuzz/property/large.h"

#include <fmt/format.h>

#include "fuzz/engine/large/large.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/unchecked.h"

namespace sf {

bool is_very_large(Source& source) { return source.flag(engine::very_large_mark); }

int64_t dim_or_more(Source& source, std::string_view name, int64_t lo, int64_t hi) {
  const int64_t size =
      source.dim(name, lo, is_very_large(source) ? engine::very_large_max_size : hi);
  if (size > hi) runner::is_past_usual_bounds = true;
  return size;
}

bool runner::skips_refused_size(const Thrown& thrown) {
  if (!is_past_usual_bounds || !thrown.is_refusal) return false;
  note_skip(fmt::format("it is refused with {}: {}", thrown.type,
                        engine::excerpt(thrown.message.substr(0, thrown.message.find('\n')), 160)));
  return true;
}

}  // namespace sf
