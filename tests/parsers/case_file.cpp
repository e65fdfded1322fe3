#include "fuzz/corpus/case_file.h"

#include "fuzz/corpus/files.h"
#include "tests/parsers/every_draw.h"

void sf::test::try_input(std::string_view input) {
  runner::CaseFile file;
  try {
    file = runner::parse_case_file(input, "input");
  } catch (const runner::BadFile&) {
    return;
  }
  const std::string written = to_text(file);
  require(to_text(runner::parse_case_file(written, "written")) == written,
          "a file changes when it is written and read");
  std::optional<engine::Case> made;
  try {
    made = engine::replay(draw_every_kind, file.tree);
  } catch (const engine::CaseError&) {
    return;
  }
  require_replayable(draw_every_kind, made.value());
}
