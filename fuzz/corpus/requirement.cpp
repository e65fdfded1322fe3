#include "fuzz/corpus/requirement.h"

#include <fmt/format.h>

#include <cctype>
#include <cstring>
#include <regex>

#include "fuzz/engine/node.h"
#include "fuzz/engine/text.h"

namespace sf::runner {
namespace {

/// Compares as many parts as the bound has, so 2.14.1 meets both <=2.14 and ==2.14.
bool version_meets(const std::string& have, const std::string& op, const std::string& bound) {
  if (have.starts_with(bound) &&
      std::isdigit(static_cast<unsigned char>(have[bound.size()])) == 0) {
    return op.ends_with('=') && op != "!=";
  }
  return op == "!=" || op.starts_with(strverscmp(have.c_str(), bound.c_str()) < 0 ? '<' : '>');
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
  // strverscmp would read a number with a leading zero as a fraction.
  static const std::regex bound(
      R"(torch([<>]=?|[=!]=)((0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){0,2}))");
  if (std::smatch parts; std::regex_match(compact, parts, bound)) {
    const std::string& have = abilities.torch_version;
    if (have.empty()) return "requires " + compact + ", and there is no LibTorch";
    if (version_meets(have, parts[1], parts[2])) return "";
    return fmt::format("requires {}, and this is {}", compact, have);
  }
  throw engine::CaseError(
      fmt::format("requires: \"{}\" is not known; expected cpu, cuda, simt, sanitizers or a bound "
                  "such as torch>=2.14",
                  engine::excerpt(requirement)));
}

}  // namespace sf::runner
