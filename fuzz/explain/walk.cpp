#include "fuzz/explain/walk.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace sf::explain {

using engine::saturating_add;
using engine::saturating_multiply;

int64_t Walk::other_value(int64_t value, int64_t another, const engine::Range& range) {
  constexpr int most_tries = 3;
  for (int tries = 0; tries < most_tries; ++tries) {
    const int64_t power = int64_t{1} << random_.between(1, 12);
    const int64_t sign = random_.percent(50) ? 1 : -1;
    const std::array values = {
        saturating_add(value, sign),
        saturating_add(value, random_.between(-8, 8)),
        saturating_add(value, sign * (int64_t{1} << random_.between(1, 8))),
        saturating_add(value, random_.between(1, 64) * random_.between(1, 6)),
        saturating_multiply(value, random_.between(2, 4)),
        saturating_add(another, random_.between(-1, 1)),
        saturating_multiply(another, random_.between(1, random_.percent(70) ? 4 : 32)),
        another / random_.between(1, 4),
        power + random_.between(-1, 1),
        ((int64_t{8} << random_.between(0, 3)) * random_.between(1, 8)) + random_.between(-1, 1),
        saturating_add(range.lo, random_.between(0, power)),
        saturating_add(range.lo, random_.between(0, 3)),
        random_.between(0, 20),
        random_.percent(25) ? range.hi : random_.between(range.lo, range.hi)};
    if (const int64_t chosen = random_.one_of(values); range.holds(chosen)) return chosen;
  }
  return random_.between(range.lo, std::min(range.hi, saturating_add(range.lo, 64)));
}

const Walk::Dim* Walk::one_among(const std::vector<size_t>& dims) {
  std::vector<const Dim*> found;
  for (const Dim& dim : dims_) {
    if (dim.is_among(dims)) found.push_back(&dim);
  }
  return found.empty() ? nullptr : random_.one_of(found);
}

void Walk::change(Point& point, const Dim& dim) {
  const Dim& other = random_.one_of(dims_);
  const int64_t before = point[dim.position];
  const int64_t after = other_value(before, point[other.position], dim.range);
  // Related dims stay related only if they move together.
  if (&other != &dim && random_.percent(30)) {
    const int64_t value = point[other.position];
    const int64_t moved =
        before > 0 && random_.percent(50)
            ? saturating_multiply(value, after) / before
            : saturating_add(value, saturating_add(after, saturating_multiply(before, -1)));
    other.set(point, std::clamp(moved, other.range.lo, other.range.hi));
  }
  dim.set(point, after);
}

bool Walk::step_until(Point& point, const Goal& goal, const Dim& dim, int64_t most_steps) {
  const int64_t start = point[dim.position];
  for (int64_t step = 1; step <= most_steps; ++step) {
    for (const int64_t value : {saturating_add(start, -step), saturating_add(start, step)}) {
      if (value < dim.range.lo || value > dim.range.hi) continue;
      dim.set(point, value);
      if (goal(point)) return true;
    }
  }
  dim.set(point, start);
  return false;
}

bool Walk::reach(Point& point, const Goal& goal, const std::vector<size_t>& dims) {
  constexpr int most_tries = 40;
  constexpr int64_t most_steps = 1024;
  if (goal(point)) return true;
  if (one_among(dims) == nullptr) return false;
  for (int tries = 0; tries < most_tries; ++tries) {
    Point next = point;
    do {
      change(next, *one_among(dims));
    } while (random_.percent(40));
    if (goal(next)) {
      point = std::move(next);
      return true;
    }
  }
  return step_until(point, goal, *one_among(dims), most_steps);
}

bool Walk::step_to(Point& point, const Goal& goal, const std::vector<size_t>& dims) {
  const Dim* dim = one_among(dims);
  return dim != nullptr && step_until(point, goal, *dim, 2);
}

void Walk::roam(Point& point, const Goal& goal, const std::vector<size_t>& linked) {
  constexpr int64_t most_steps = 64;
  if (dims_.empty()) return;
  for (int64_t left = random_.between(1, 3 * std::ssize(dims_)); left > 0; --left) {
    Point next = point;
    const Dim& dim = random_.one_of(dims_);
    change(next, dim);
    const Dim* follower = random_.percent(50) ? one_among(linked) : nullptr;
    if (goal(next) || (follower != nullptr && step_until(next, goal, *follower, most_steps)))
      point = std::move(next);
  }
}

void Walk::squeeze(Point& point, const Goal& goal) {
  for (const Dim& dim : dims_) {
    if (!dim.is_size || !dim.range.holds(int64_t{1}) || random_.percent(40)) continue;
    Point next = point;
    dim.set(next, 1);
    if (goal(next)) point = std::move(next);
  }
}

void Walk::limit(Point& point, const Goal& goal, int64_t volume) {
  constexpr int most_tries = 40;
  const auto is_too_large = [&] {
    int64_t product = 1;
    for (const Dim& dim : dims_) {
      if (dim.is_size)
        product = saturating_multiply(product, std::max<int64_t>(point[dim.position], 1));
    }
    return product > volume;
  };
  for (int tries = 0; tries < most_tries && is_too_large(); ++tries) {
    const Dim& dim = random_.one_of(dims_);
    if (!dim.is_size || point[dim.position] <= dim.range.lo) continue;
    const int64_t half = std::midpoint(dim.range.lo, point[dim.position]);
    Point next = point;
    dim.set(next, random_.between(dim.range.lo,
                                  random_.percent(50) ? half : std::min(half, dim.range.lo + 7)));
    if (goal(next)) point = std::move(next);
  }
}

void Walk::go_to_edge(Point& point, const Goal& goal, const std::vector<size_t>& dims) {
  const Dim* dim = one_among(dims);
  if (dim == nullptr) return;
  int64_t inside = point[dim->position];
  const auto holds_at = [&](int64_t value) {
    dim->set(point, value);
    return goal(point);
  };
  std::array ends = {other_value(inside, inside, dim->range), dim->range.lo, dim->range.hi};
  if (random_.percent(50)) std::swap(ends[1], ends[2]);
  if (const auto* end = std::ranges::find_if_not(ends, holds_at); end != ends.end()) {
    int64_t outside = *end;
    for (int64_t middle = std::midpoint(inside, outside); middle != inside;
         middle = std::midpoint(inside, outside))
      (holds_at(middle) ? inside : outside) = middle;
  }
  dim->set(point, inside);
}

void Walk::scatter(Point& point, const std::vector<size_t>& dims) {
  for (const Dim& dim : dims_) {
    if (!dim.is_among(dims) || random_.percent(40)) continue;
    const int64_t reach = int64_t{8} << random_.between(0, 6);
    dim.set(point, random_.between(dim.range.lo,
                                   std::min(dim.range.hi, saturating_add(dim.range.lo, reach))));
  }
}

}  // namespace sf::explain
