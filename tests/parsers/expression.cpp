#include "fuzz/engine/expression.h"

#include "tests/parsers/require.h"

void sf::test::try_input(std::string_view input) {
  const engine::Dims dims = {{"L", 33}, {"H", INT64_MIN}, {"W", 0}};
  std::optional<engine::Expression> whole;
  try {
    whole.emplace(std::string(input));
  } catch (const engine::ExpressionError& error) {
    return require(error.position <= input.size(), "an error points outside the text");
  }
  size_t position = 0;
  const engine::Expression part(input, position, engine::Expression::Grammar::logic);
  require(engine::Expression(part.text()).evaluate(dims) == whole->evaluate(dims),
          "an expression means another thing inside a signature");
}
