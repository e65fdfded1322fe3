// Source: what a generator draws from. docs/generators.md is the guide.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include <shapefuzz/array.h>

namespace sf {

namespace engine {
class Drawer;
}

using Number = std::variant<int64_t, double>;

/// Which values an array may hold. Bounds are inclusive, and are cut to what the dtype holds.
struct Values {
  /// Finite and moderate: -8..8 for floats, -100..100 for integers.
  static Values moderate() { return {}; }
  static Values between(Number lo, Number hi) { return {.lo = lo, .hi = hi}; }
  /// Every finite value of the dtype.
  static Values finite();
  /// Every value of the dtype, NaN, the infinities and -0 among them.
  static Values any();

  std::optional<Number> lo;
  std::optional<Number> hi;
  bool special = false;
};

/// Whether elements may share memory, which is valid only for arrays that nothing writes.
enum class Overlap : uint8_t { no, yes };

/// A generator is a function of a Source. It must take all its variety from draws: then the engine
/// can replay, mutate and shrink what it makes.
///
/// Names are unique within a group. A list element or an option with a single draw may give it the
/// empty name, and is then stored as the bare value. Bounds are inclusive and say what is valid;
/// random cases are mostly far smaller. Each draw has a simplest value, which shrinking seeks and
/// which stands for a draw that a case file leaves out.
class Source {
 public:
  using Allowed = std::function<bool(int64_t)>;

  explicit Source(engine::Drawer& drawer) : drawer_(drawer) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// Says that the bounds of the sizes and lengths to come are worth reaching: about one case in
  /// seven then draws them from their middle and their top. `sf::given` does this for you.
  void reach_bounds();
  /// Says that cases are few, and that the next list is what makes one worth its cost. It is then
  /// mostly long, and each of its elements as large as a whole case is otherwise.
  void favour_long_list();

  /// The size of an axis. Simplest: 1, or `lo` if that is more. Sizes share the case's budget.
  int64_t dim(std::string_view name, int64_t lo, int64_t hi);
  /// Simplest: the nearest to 0.
  int64_t integer(std::string_view name, int64_t lo, int64_t hi);
  /// The same two, among the values that are `allowed`, such as multiples of 8. `lo` must be one.
  int64_t dim(std::string_view name, int64_t lo, int64_t hi, const Allowed& allowed);
  int64_t integer(std::string_view name, int64_t lo, int64_t hi, const Allowed& allowed);
  /// Simplest: the shortest binary fraction, nearest to 0.
  double real(std::string_view name, double lo, double hi);
  /// Simplest: false.
  bool flag(std::string_view name);

  /// The index of one of `labels`, stored as its label. Simplest: the first, so in a recursive
  /// structure the first alternative must be a leaf.
  size_t choice(std::string_view name, std::span<const std::string_view> labels);
  size_t choice(std::string_view name, std::initializer_list<std::string_view> labels) {
    return choice(name, std::span(labels.begin(), labels.size()));
  }
  /// One of `options`, each labelled by a function `name_of(option)` of its namespace.
  template <class T>
  T pick(std::string_view name, const std::vector<T>& options) {
    std::vector<std::string_view> labels;
    labels.reserve(options.size());
    for (const T& option : options) labels.push_back(name_of(option));
    return options[choice(name, labels)];
  }

  /// The index of an earlier element of the list being drawn; -1 in its first element. Deleting an
  /// element renumbers such references, and hangs its dependants on what it referred to.
  int64_t earlier(std::string_view name);
  /// The index of one of the first `count` elements of the list called `list`, renumbered likewise.
  int64_t index(std::string_view name, std::string_view list, int64_t count);
  /// 0 to `count` - 1 in some order. Simplest: in order.
  std::vector<int64_t> permutation(std::string_view name, int64_t count);

  /// Returns `draw(source)`, whose draws are stored under `name`.
  template <class Draw>
  auto group(std::string_view name, const Draw& draw) {
    open_group(name);
    auto result = draw(*this);
    close();
    return result;
  }

  /// Nothing, which is the simplest, or `draw(source)`.
  template <class Draw>
  auto option(std::string_view name, const Draw& draw) {
    std::optional<std::invoke_result_t<Draw, Source&>> result;
    if (open_option(name)) result.emplace(draw(*this));
    close();
    return result;
  }

  /// A vector of `lo` to `hi` results of `draw(source)` or of `draw(source, position)`.
  template <class Draw>
  auto list(std::string_view name, int64_t lo, int64_t hi, const Draw& draw) {
    return elements(open_list(name, lo, hi), draw);
  }

  /// A list with an element for each axis of an array. Simplest: one axis.
  template <class Draw>
  auto axes(std::string_view name, int64_t min_rank, int64_t max_rank, const Draw& draw) {
    return elements(open_axes(name, min_rank, max_rank), draw);
  }
  Shape shape(std::string_view name, int64_t min_rank, int64_t max_rank, int64_t lo, int64_t hi);

  /// The contents of an array; a few draws however large it is. Simplest: all nearest to 0.
  Array array(std::string_view name, DType dtype, const Shape& shape, const Values& values = {},
              const Layout& layout = {});
  /// A memory layout: permuted, stepped, cut from a wider array, offset. Simplest: contiguous.
  Layout layout(std::string_view name, int64_t rank, Overlap overlap = Overlap::no);

  /// Adds a feature to the case's dims, for `when` and `--stats`. Sizes, integers, flags and list
  /// lengths drawn outside any group are dims already.
  void note(std::string_view name, int64_t value);

 private:
  void open_group(std::string_view name);
  bool open_option(std::string_view name);
  int64_t open_list(std::string_view name, int64_t lo, int64_t hi);
  int64_t open_axes(std::string_view name, int64_t lo, int64_t hi);
  void open_element();
  void close();

  template <class Draw>
  auto element(const Draw& draw, int64_t position) {
    if constexpr (std::is_invocable_v<Draw, Source&, int64_t>) {
      return draw(*this, position);
    } else {
      return draw(*this);
    }
  }

  template <class Draw>
  auto elements(int64_t count, const Draw& draw) {
    std::vector<decltype(element(draw, 0))> result;
    result.reserve(static_cast<size_t>(count));
    for (int64_t position = 0; position < count; ++position) {
      open_element();
      result.push_back(element(draw, position));
      close();
    }
    close();
    return result;
  }

  engine::Drawer& drawer_;
};

/// Discards the case unless `condition` holds. Works in a generator and in a check.
void assume(bool condition);

}  // namespace sf
