// The tokens of a signature.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// Skips white space before every token. Every error is a SignatureError.
class Scanner {
 public:
  explicit Scanner(std::string_view text);

  size_t place();
  void go_to(size_t place) { next_ = place; }
  bool at_end() { return rest().empty(); }
  bool sees(std::string_view token);
  bool take(std::string_view token);
  void expect(std::string_view token);

  /// The next word, which stays there; empty if something else comes.
  std::string_view word();
  /// Takes a word that can be a name, or says that `what` was expected.
  std::string name(std::string_view what);
  std::optional<DType> take_dtype();
  /// A number with a point or an exponent, or an infinity.
  std::optional<double> take_real();
  Formula formula(Expression::Grammar grammar);

  [[noreturn]] void reject(std::string_view expected, std::string_view hint = {});
  [[noreturn]] void fail(size_t place, const std::string& cause) const;

 private:
  std::string_view rest();

  std::string_view text_;
  size_t next_ = 0;
};

}  // namespace sf::signature
