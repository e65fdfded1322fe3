#include "fuzz/signature/draw.h"
#include "tests/parsers/every_draw.h"

void sf::test::try_input(std::string_view input) {
  signature::Signature parsed;
  try {
    parsed = signature::parse(std::string(input));
  } catch (const runner::InputError&) {
    return;
  }
  const engine::Generator generator = [&](Source& src) { signature::draw(parsed, src); };
  constexpr int64_t most_elements = 1 << 12;
  engine::Chance chance(/*seed=*/1, /*index=*/6);
  const auto made = engine::build(generator, {.chance = &chance, .max_elements = most_elements});
  if (made) require_replayable(generator, *made);
}
