// Draws of options. Each leaves the options that it starts from valid.
#pragma once

#include <shapefuzz/source.h>

#include "properties/optimizer/target.h"

namespace sf::optimization {

class OptionDrawer {
 public:
  OptionDrawer(Algorithm algorithm, const Supports& supports);

  /// The options that the target lets vary.
  const std::vector<Option>& options() const { return options_; }

  Options defaults(Source& src) const;
  Settings group_settings(Source& src, const Options& defaults) const;

  // Changes in the middle of a run. Each is empty if the target has no such option.
  /// A new learning rate.
  Settings schedule(Source& src, const Options& current) const;
  /// An option that needs state of its own, switched on or off.
  Settings toggle(Source& src, const Options& current) const;
  /// Any one option, and those that must follow it.
  Settings change(Source& src, const Options& current) const;

 private:
  Settings any_of(Source& src, const std::vector<Option>& options, const Options& base) const;
  Settings made_valid(Settings settings, const Options& base) const;

  Algorithm algorithm_;
  std::optional<Options> given_;
  std::vector<Option> options_;
  std::vector<Option> group_options_;
};

}  // namespace sf::optimization
