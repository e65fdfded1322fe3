// The entries of a case file's `requires`.
#pragma once

#include <string>

namespace sf::runner {

inline constexpr const char* needs_sanitizers = "sanitizers";

struct Abilities {
  std::string device;
  /// Empty without LibTorch.
  std::string torch_version;
  bool sanitizers = false;
};

/// The reason to skip a case, or nothing if the requirement is met. Throws engine::CaseError if it
/// is not one that we know.
std::string why_unmet(const std::string& requirement, const Abilities& abilities);

}  // namespace sf::runner
