// The syntax of a tensor's type, and of ranges and options.
#include "fuzz/engine/text.h"
#include "fuzz/signature/scanner.h"

namespace sf::signature {
namespace {

Bound read_bound(Scanner& scanner) {
  if (const auto real = scanner.take_real()) return *real;
  return scanner.formula();
}

}  // namespace

std::vector<detail::Constant> read_options(Scanner& scanner, detail::Constant first) {
  std::vector options{std::move(first)};
  while (scanner.take("|")) {
    std::optional<detail::Constant> next = scanner.take_constant();
    if (!next) {
      scanner.reject("a number, a string, True, False or None",
                     "what may be None is written optional[f32[B]]");
    }
    if (std::ranges::count(options, *next) == 0) options.push_back(*std::move(next));
  }
  return options;
}

std::vector<ElementType> read_dtypes(Scanner& scanner, ElementType first) {
  std::vector<ElementType> dtypes{first};
  while (scanner.take("|")) {
    const std::optional<ElementType> next = scanner.take_dtype();
    if (!next) scanner.reject("a dtype", engine::suggest(scanner.word(), element_type_names()));
    if (std::ranges::count(dtypes, *next) == 0) dtypes.push_back(*next);
  }
  return dtypes;
}

std::vector<Axis> read_axes(Scanner& scanner, bool is_result) {
  if (!scanner.take("[")) scanner.reject("\"[\"", "a tensor is f32[B,C], or f32[] with no axis");
  std::vector<Axis> axes;
  while (!scanner.take("]")) {
    const size_t place = scanner.place();
    if (scanner.take("...")) {
      if (std::ranges::any_of(axes, [](const Axis& axis) { return !axis.size; })) {
        scanner.fail(place, "a shape can have \"...\" only once");
      }
      axes.emplace_back();
    } else {
      if (scanner.sees("*") || scanner.sees("..")) {
        scanner.reject("a size", "\"...\" stands for any leading axes");
      }
      const bool starts_with_1 = scanner.take_opening("1", "|");
      const bool is_ragged = scanner.take("~");
      // As names they would tie together axes that were meant to be free.
      if ((scanner.sees("_") && !is_result) || scanner.sees("None") || scanner.sees("Any")) {
        scanner.reject("a size", "give each axis a name of its own, as in f32[B,H,W]");
      }
      Formula size = scanner.formula();
      if (is_ragged && size.expression.names().empty()) {
        scanner.fail(place, "\"~\" goes before a name, as in ~L");
      }
      const bool ends_with_1 = !starts_with_1 && scanner.take("|");
      if (ends_with_1 && !scanner.take("1"))
        scanner.reject("\"1\"", "for other sizes, add a clause such as C in 3|4");
      axes.push_back({std::move(size), is_ragged, starts_with_1 || ends_with_1});
    }
    if (!scanner.take(",") && !scanner.sees("]")) {
      scanner.reject(R"("," or "]")", scanner.sees("..")
                                          ? "name the size, and bound it with a clause: N in 1..8"
                                          : "");
    }
  }
  return axes;
}

TensorType read_type(Scanner& scanner, bool is_result) {
  TensorType type{.place = scanner.place()};
  if (const auto first = scanner.take_dtype()) {
    type.dtypes = read_dtypes(scanner, *first);
  } else {
    type.dtype_name = scanner.name("a type such as f32[B,C], list[f32[~L], N] or int");
    if (!scanner.sees("[")) {
      std::vector<std::string> types = element_type_names();
      types.insert(types.end(), {"int", "float", "list", "optional"});
      scanner.fail(type.place, fmt::format("no type \"{}\"; {}", type.dtype_name,
                                           engine::suggest(type.dtype_name, types)));
    }
  }
  type.axes = read_axes(scanner, is_result);
  return type;
}

Bounds read_bounds(Scanner& scanner) {
  constexpr std::string_view hint = "a range is 1..8, or 0..<8 without its end";
  if (scanner.sees("[") || scanner.sees("range")) scanner.reject("a range", hint);
  Bounds bounds{.place = scanner.place()};
  bounds.lo = read_bound(scanner);
  bounds.excludes_hi = scanner.take("..<");
  if (!bounds.excludes_hi && (scanner.sees("...") || !scanner.take(".."))) {
    scanner.reject(R"(".." or "..<")", hint);
  }
  bounds.hi = read_bound(scanner);
  return bounds;
}

}  // namespace sf::signature
