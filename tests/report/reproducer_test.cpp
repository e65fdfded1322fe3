#include "fuzz/report/reproducer.h"

#include <gmock/gmock.h>

namespace sf::report {
namespace {

using testing::HasSubstr;

TEST(Reproducer, RenamesWhatCppReserves) {
  for (const std::string name : {"virtual", "xor", "co_await", "errno", "EOF", "NAN", "int64_t"}) {
    EXPECT_THAT(
        reproducer({{.name = name, .text = "1", .scalar_type = "int"}}, "", Language::cpp, false),
        HasSubstr("int64_t " + name + "_ = 1;"));
  }
}

TEST(Reproducer, NoCommentTakesInTheNextLine) {
  const std::string program =
      reproducer({{.name = "path", .text = R"(C:\\ \)"}}, "two\\\\\nlines", Language::cpp, false);
  EXPECT_THAT(program, testing::StartsWith("// two\n// lines\n#include"));
  EXPECT_THAT(program, HasSubstr("// path: C:\n"));
}

}  // namespace
}  // namespace sf::report
