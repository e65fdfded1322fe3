#include "fuzz/explain/operators.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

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
        texts.push_back(texts.size() < most_shapes ? to_string(shape) : "...");
    }
    return fmt::to_string(fmt::join(texts, between));
  };
  std::string line(plain_name(call.name));
  if (!call.inputs.empty()) line += " " + listed(call.inputs, " x ");
  if (!call.outputs.empty()) line += " -> " + listed(call.outputs, ", ");
  return fmt::format("{}: {}{}{}", line, what, call.place.empty() ? "" : ", at ", call.place);
}

}  // namespace

std::string blame(const std::vector<OperatorCall>& calls, const Complaint& complaint) {
  const auto says = [&](const char* pattern) {
    return std::regex_search(complaint.text, std::regex(pattern, std::regex::icase));
  };
  const auto first = [&](const auto& test) {
    const auto found = std::ranges::find_if(calls, test);
    return found == calls.end() ? nullptr : &*found;
  };
  const auto first_to_make = [&](Values values) {
    return first([&](const OperatorCall& call) {
      return call.made == values && call.given < values && !call.inputs.empty() &&
             plain_name(call.name).find("empty") == std::string_view::npos;
    });
  };
  const bool is_about_gradients = says("grad");
  const OperatorCall* cut = is_about_gradients ? first(cuts_gradient) : nullptr;
  if (complaint.is_exception && !calls.empty() && calls.back().raised &&
      (cut == nullptr || !calls.back().name.ends_with("backward"))) {
    return line_of(calls.back(), "raised");
  }
  if (const OperatorCall* call =
          says(R"(\bnan\b|isnan|isfinite)") ? first_to_make(Values::nan) : nullptr) {
    return line_of(*call, "made the first NaN");
  }
  if (const OperatorCall* call =
          says(R"(\binf\b|isinf|isfinite)") ? first_to_make(Values::infinite) : nullptr) {
    return line_of(*call, "made the first infinity");
  }
  if (cut != nullptr)
    return line_of(*cut,
                   cut->under_no_grad ? "cut the gradient, under no_grad" : "cut the gradient");
  const OperatorCall* broadcast = first(broadcasts_both_sides);
  return broadcast == nullptr ? "" : line_of(*broadcast, "both sides were broadcast");
}

}  // namespace sf::explain
