#include "fuzz/engine/bytes.h"

#include "tests/parsers/every_draw.h"

void sf::test::try_input(std::string_view input) {
  const std::optional<engine::Node> tree = engine::from_fuzz_input(input);
  if (!tree) return;
  const engine::Case made = engine::repair(draw_every_kind, *tree).value();
  require_replayable(draw_every_kind, made);
  const engine::Node again = engine::from_fuzz_input(engine::to_fuzz_input(made.tree)).value();
  require(hash_of(again) == hash_of(engine::to_plain(made.tree)), "a case changes as bytes");
}
