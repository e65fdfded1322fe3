// Source's arrays and layouts are in tensor/draw_array.cpp.
#include <shapefuzz/source.h>

#include "fuzz/engine/drawer.h"

namespace sf {

using engine::Kind;

void Source::reach_bounds() { drawer_.reach_bounds(); }

void Source::favour_long_list() { drawer_.favour_long_list(); }

int64_t Source::dim(std::string_view name, int64_t lo, int64_t hi) {
  return drawer_.count(Kind::size, name, lo, hi);
}

int64_t Source::integer(std::string_view name, int64_t lo, int64_t hi) {
  return drawer_.count(Kind::integer, name, lo, hi);
}

int64_t Source::dim(std::string_view name, int64_t lo, int64_t hi, const Allowed& allowed) {
  return drawer_.count(Kind::size, name, lo, hi, allowed);
}

int64_t Source::integer(std::string_view name, int64_t lo, int64_t hi, const Allowed& allowed) {
  return drawer_.count(Kind::integer, name, lo, hi, allowed);
}

double Source::real(std::string_view name, double lo, double hi) {
  return drawer_.real(name, lo, hi);
}

bool Source::flag(std::string_view name) { return drawer_.flag(name); }

size_t Source::choice(std::string_view name, std::span<const std::string_view> labels) {
  return drawer_.choice(name, labels);
}

int64_t Source::earlier(std::string_view name) { return drawer_.earlier(name); }

int64_t Source::index(std::string_view name, std::string_view list, int64_t count) {
  return drawer_.reference(name, list, count);
}

std::vector<int64_t> Source::permutation(std::string_view name, int64_t count) {
  return drawer_.permutation(name, count);
}

Shape Source::shape(std::string_view name, int64_t min_rank, int64_t max_rank, int64_t lo,
                    int64_t hi) {
  return axes(name, min_rank, max_rank, [&](Source& axis) { return axis.dim("", lo, hi); });
}

void Source::note(std::string_view name, int64_t value) { drawer_.note(name, value); }

void Source::open_group(std::string_view name) { drawer_.open_group(name); }
bool Source::open_option(std::string_view name) { return drawer_.open_option(name); }

int64_t Source::open_list(std::string_view name, int64_t lo, int64_t hi) {
  return drawer_.open_list(Kind::list, name, lo, hi);
}

int64_t Source::open_axes(std::string_view name, int64_t lo, int64_t hi) {
  return drawer_.open_list(Kind::axes, name, lo, hi);
}

void Source::open_element() { drawer_.open_element(); }
void Source::close() { drawer_.close(); }

void assume(bool condition) {
  if (!condition) throw engine::Discard{};
}

}  // namespace sf
