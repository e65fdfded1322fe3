#include "fuzz/corpus/requirement.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

#include "fuzz/engine/excerpt.h"
#include "fuzz/engine/node.h"

namespace sf::runner {
namespace {

/// The leading numbers of "2.14.1+cpu". `text` keeps the rest.
std::vector<int> take_version(std::string_view& text) {
  std::vector<int> parts;
  for (std::string_view rest = text;; rest.remove_prefix(1)) {
    int part = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), part);
    if (error != std::errc() || part < 0) break;
    parts.push_back(part);
    rest.remove_prefix(static_cast<size_t>(end - rest.begin()));
    text = rest;
    if (!rest.starts_with('.')) break;
  }
  return parts;
}

/// Whether `have` meets a bound such as ">=2.14", compared in as many parts as the bound has.
std::optional<bool> version_meets(std::string_view bound, std::string_view have) {
  const std::string_view op = bound.substr(0, bound.find_first_not_of("<>=!"));
  bound.remove_prefix(op.size());
  const std::vector<int> wanted = take_version(bound);
  if (wanted.empty() || !bound.empty()) return std::nullopt;
  std::vector<int> version = take_version(have);
  version.resize(wanted.size());
  if (op == ">=") return version >= wanted;
  if (op == "<=") return version <= wanted;
  if (op == ">") return version > wanted;
  if (op == "<") return version < wanted;
  if (op == "==") return version == wanted;
  if (op == "!=") return version != wanted;
  return std::nullopt;
}

}  // namespace

std::string why_unmet(const std::string& requirement, const Abilities& abilities) {
  // Under simt, LibTorch's operators still run on the CPU.
  if (requirement == "cpu" && abilities.device == "simt") return "";
  if (requirement == "cpu" || requirement == "cuda" || requirement == "simt") {
    return requirement == abilities.device ? "" : "requires --device " + requirement;
  }
  if (requirement == needs_sanitizers) {
    return abilities.sanitizers ? "" : "requires sanitizers, and the fuzzing program is not built";
  }
  std::string compact = requirement;
  std::erase(compact, ' ');
  constexpr std::string_view torch = "torch";
  if (compact.starts_with(torch)) {
    if (const auto met = version_meets(compact.substr(torch.size()), abilities.torch_version)) {
      if (abilities.torch_version.empty())
        return "requires " + engine::excerpt(compact) + ", and there is no LibTorch";
      return *met ? ""
                  : fmt::format("requires {}, and this is {}", engine::excerpt(compact),
                                abilities.torch_version);
    }
  }
  throw engine::CaseError(
      fmt::format("requires: \"{}\" is not known; expected cpu, cuda, simt, sanitizers or a bound "
                  "such as torch>=2.14",
                  engine::excerpt(requirement)));
}

}  // namespace sf::runner
