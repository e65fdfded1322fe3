// A fixture for commands that call a GPU machine's programs.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/program.h"

namespace sf::test {

class WithStandIns : public testing::Test {
 protected:
  /// A shell script in the sandbox's `bin`.
  void stand_in(const std::string& name, const std::string& script) const {
    sandbox.write("bin/" + name, "#!/bin/sh\n" + script + "\n");
    permissions(sandbox.path("bin/" + name), std::filesystem::perms::owner_all);
  }

  /// `command` may start with variables.
  Finished run(std::vector<std::string> command) const {
    command.insert(command.begin(), "PATH=" + sandbox.path("bin").string() + ":" + getenv("PATH"));
    return sandbox.run("/usr/bin/env", command);
  }

  const Sandbox sandbox;
};

}  // namespace sf::test
