// A sandbox in which to run the targets of tests/targets/unruly.cpp.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {

class Unruly : public testing::Test {
 protected:
  Finished run(const std::vector<std::string>& arguments) const {
    return box.run("unruly", arguments);
  }

  Finished check(const std::string& pattern, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"check", "unruly/" + pattern, "--no-explain", "--json", "-"});
    return run(more);
  }

  std::string typed(const std::string& property, int length,
                    const std::string& name = "typed.json") const {
    const nlohmann::json file = {
        {"format", 1}, {"property", "unruly/" + property}, {"case", {{"L", length}}}};
    return box.write(name, file.dump());
  }

  Sandbox box;
};

}  // namespace sf::test
