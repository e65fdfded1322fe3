#include "fuzz/explain/operators.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>
#include <set>
#include <utility>

#include "fuzz/engine/fill.h"
#include "fuzz/engine/hash.h"

namespace sf::explain {
namespace {

using Reason = Suspect::Reason;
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

std::vector<std::pair<Reason, std::string_view>> oddities_of(const OperatorCall& call,
                                                             bool is_last) {
  std::vector<std::pair<Reason, std::string_view>> found;
  if (call.raised && is_last) found.emplace_back(Reason::raised, "raised");
  const bool is_unwritten = call.name.find("empty") != std::string::npos;
  if (call.given < call.made && !call.inputs.empty() && !is_unwritten) {
    call.made == Values::nan ? found.emplace_back(Reason::made_nan, "made a NaN")
                             : found.emplace_back(Reason::made_infinity, "made an infinity");
  }
  if (cuts_gradient(call)) {
    found.emplace_back(Reason::cut_gradient,
                       call.under_no_grad ? "cut the gradient, under no_grad" : "cut the gradient");
  }
  if (broadcasts_both_sides(call))
    found.emplace_back(Reason::broadcast, "both sides were broadcast");
  return found;
}

}  // namespace

OperatorSummary summary_of(const std::vector<OperatorCall>& calls) {
  OperatorSummary summary{.calls = std::ssize(calls)};
  std::set<uint64_t> sites;
  std::set<std::pair<uint64_t, Reason>> seen;
  uint64_t before = 0;
  for (const OperatorCall& call : calls) {
    const uint64_t source = engine::combine(engine::combine(0, call.name), call.place);
    const uint64_t site = engine::combine(source, std::exchange(before, source));
    sites.insert(site);
    for (const auto& [reason, words] : oddities_of(call, &call == &calls.back())) {
      if (seen.emplace(site, reason).second)
        summary.suspects.push_back({reason, source, site, line_of(call, words)});
    }
    for (const auto* shapes : {&call.inputs, &call.outputs}) {
      for (const Shape& shape : *shapes)
        summary.elements = engine::saturating_add(summary.elements, engine::element_count(shape));
    }
  }
  summary.sites = {sites.begin(), sites.end()};
  return summary;
}

std::vector<Suspect> likeliest(const std::vector<Suspect>& suspects, const FailureText& failure) {
  const auto says = [&](const char* pattern) {
    return std::regex_search(failure.text, std::regex(pattern));
  };
  const auto those_that = [&](Reason reason, bool is_relevant) {
    std::vector<Suspect> found;
    for (const Suspect& suspect : suspects) {
      if (is_relevant && suspect.reason == reason) found.push_back(suspect);
    }
    return found;
  };
  const std::vector<Suspect> cuts = those_that(
      Reason::cut_gradient, says("^(gradients_match|no_gradient|gradient) |require grad|grad_fn"));
  for (const std::vector<Suspect>& found :
       {those_that(Reason::raised, failure.is_exception && cuts.empty()),
        those_that(Reason::made_nan, says(R"(\b(nan|NaN)\b|isnan|isfinite)") && !says("want nan")),
        those_that(Reason::made_infinity, says(R"(\binf\b|isinf|isfinite)")), cuts}) {
    if (!found.empty()) return found;
  }
  return those_that(Reason::broadcast, true);
}

bool can_be_cleared(const Suspect& suspect) {
  return suspect.reason != Reason::raised && suspect.reason != Reason::cut_gradient;
}

void clear_suspects(std::vector<Suspect>& suspects, const OperatorSummary& passing) {
  std::erase_if(suspects, [&](const Suspect& suspect) {
    // The passing case may have come to the same line by another way.
    const bool has_site = std::ranges::binary_search(passing.sites, suspect.site);
    return can_be_cleared(suspect) &&
           std::ranges::any_of(passing.suspects, [&](const Suspect& other) {
             return other.reason == suspect.reason &&
                    (has_site ? other.site == suspect.site : other.source == suspect.source);
           });
  });
}

std::string to_string(const std::vector<Suspect>& suspects) {
  constexpr size_t most_lines = 3;
  std::set<uint64_t> seen;
  std::vector<std::string_view> lines;
  for (const Suspect& suspect : suspects) {
    if (lines.size() < most_lines && seen.insert(suspect.source).second)
      lines.emplace_back(suspect.line);
  }
  return fmt::to_string(fmt::join(lines, "\nand "));
}

}  // namespace sf::explain
