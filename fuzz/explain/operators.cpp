#include "fuzz/explain/operators.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <regex>
#include <set>

namespace sf::explain {
namespace {

using Values = OperatorCall::Values;

/// "mul" for `aten::mul_` and for `__mul__`.
std::string_view plain_name(std::string_view name) {
  if (name.starts_with("aten::")) name.remove_prefix(6);
  while (name.starts_with('_')) name.remove_prefix(1);
  while (name.ends_with('_')) name.remove_suffix(1);
  return name;
}

/// Told by name, since the shapes of a matrix product can look like a broadcast.
bool is_elementwise(std::string_view name) {
  static const std::regex names(
      "[ri]?(add|sub|mul|div|truediv|floordiv|mod|pow|and|or|xor)|subtract|multiply|divide|true_"
      "divide|"
      "floor_divide|remainder|fmod|eq|ne|lt|le|gt|ge|isclose|minimum|maximum|min|max|fmin|fmax|"
      "where|lerp|"
      "atan2|hypot|xlogy|addcmul|addcdiv|masked_fill|(logical|bitwise)_(and|or|xor)|broadcast_"
      "tensors|"
      "(mse|l1|smooth_l1|huber)_loss|kl_div|cosine_similarity");
  return std::regex_match(name.begin(), name.end(), names);
}

bool stretches(const Shape& one, const Shape& other) {
  for (size_t back = 1; back <= other.size(); ++back) {
    if (other[other.size() - back] > 1 && (back > one.size() || one[one.size() - back] == 1))
      return true;
  }
  return false;
}

bool broadcasts_both_sides(const OperatorCall& call) {
  const std::vector<Shape>& shapes = call.inputs;
  return !call.raised && shapes.size() >= 2 && stretches(shapes[0], shapes[1]) &&
         stretches(shapes[1], shapes[0]) && is_elementwise(plain_name(call.name));
}

/// Some only borrow the shape or the dtype of their input, and an optimizer's work in place is
/// meant.
bool cuts_gradient(const OperatorCall& call) {
  const std::string_view name = plain_name(call.name);
  const bool is_in_place = call.name.ends_with('_') && !call.name.ends_with("__");
  return call.cuts_gradient && !name.ends_with("_like") && !name.starts_with("new_") &&
         !(is_in_place && call.under_no_grad);
}

std::string line_of(const OperatorCall& call, std::string_view what) {
  constexpr size_t most_shapes = 4;
  const auto listed = [](const std::vector<Shape>& shapes, std::string_view between) {
    std::vector<std::string> texts;
    for (const Shape& shape : shapes) {
      if (texts.size() <= most_shapes)
        texts.push_back(texts.size() < most_shapes ? sf::to_string(shape) : "...");
    }
    return fmt::to_string(fmt::join(texts, between));
  };
  std::string line(plain_name(call.name));
  if (!call.inputs.empty()) line += " " + listed(call.inputs, " x ");
  if (!call.outputs.empty()) line += " -> " + listed(call.outputs, ", ");
  return fmt::format("{}: {}{}{}", line, what, call.place.empty() ? "" : ", at ", call.place);
}

/// A line for each of the first few operators for which `reason` has words. Which of them reaches
/// the failure is not known.
std::string lines_of(const std::vector<OperatorCall>& calls,
                     const std::function<const char*(const OperatorCall&)>& reason) {
  constexpr size_t most_lines = 3;
  std::set<std::pair<std::string, std::string>> seen;
  std::string lines;
  for (const OperatorCall& call : calls) {
    const char* what = reason(call);
    if (what == nullptr || !seen.emplace(call.name, call.place).second) continue;
    lines += (lines.empty() ? "" : "\nand ") + line_of(call, what);
    if (seen.size() == most_lines) break;
  }
  return lines;
}

}  // namespace

std::string blame(const std::vector<OperatorCall>& calls, const FailureText& failure) {
  const auto says = [&](const char* pattern) {
    return std::regex_search(failure.text, std::regex(pattern));
  };
  const auto made = [&](Values values, const char* what) {
    return lines_of(calls, [&](const OperatorCall& call) {
      const bool is_unwritten = call.name.find("empty") != std::string::npos;
      return call.made == values && call.given < values && !call.inputs.empty() && !is_unwritten
                 ? what
                 : nullptr;
    });
  };
  std::string cuts;
  if (says("^(gradients_match|no_gradient|gradient) |require grad|grad_fn")) {
    cuts = lines_of(calls, [](const OperatorCall& call) -> const char* {
      if (!cuts_gradient(call)) return nullptr;
      return call.under_no_grad ? "cut the gradient, under no_grad" : "cut the gradient";
    });
  }
  if (failure.is_exception && cuts.empty() && !calls.empty() && calls.back().raised)
    return line_of(calls.back(), "raised");
  std::string lines;
  if (says(R"(\b(nan|NaN)\b|isnan|isfinite)") && !says("want nan"))
    lines = made(Values::nan, "made a NaN");
  if (lines.empty() && says(R"(\binf\b|isinf|isfinite)"))
    lines = made(Values::infinite, "made an infinity");
  if (lines.empty()) lines = cuts;
  if (!lines.empty()) return lines;
  return lines_of(calls, [](const OperatorCall& call) {
    return broadcasts_both_sides(call) ? "both sides were broadcast" : nullptr;
  });
}

}  // namespace sf::explain
