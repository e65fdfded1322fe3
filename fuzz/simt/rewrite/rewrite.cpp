#include "fuzz/simt/rewrite/rewrite.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sf::simt {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_word(std::string_view token) {
  return is_word_letter(token[0]) && std::isdigit(static_cast<unsigned char>(token[0])) == 0;
}

size_t length_through(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == text.npos ? text.size() : found + end.size();
}

/// Of the comment or the spliced line end that starts the text; 0 if neither does.
size_t ignored_length(std::string_view text) {
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("\\\r\n")) return 3;
  return text.starts_with("\\\n") ? 2 : 0;
}

/// A quote that its line never closes, as in the text of an `#error`, is a token alone.
size_t quoted_length(std::string_view text) {
  for (size_t i = 1; i < text.size() && text[i] != '\n'; i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == text[0]) return i + 1;
  }
  return 1;
}

size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  if (!is_word_letter(text[0])) {
    return text.starts_with("::") || text.starts_with("->") || text.starts_with("##") ? 2 : 1;
  }
  const bool is_number = !is_word(text);
  size_t length = 0;
  while (length < text.size() &&
         (is_word_letter(text[length]) || (is_number && text[length] == '\''))) {
    ++length;
  }
  const std::string_view word = text.substr(0, length);
  const bool is_raw = word == "R" || word == "u8R" || word == "uR" || word == "UR" || word == "LR";
  if (!is_raw || !text.substr(length).starts_with('"')) return length;
  const std::string delimiter(text.substr(length + 1, text.find('(') - length - 1));
  return length_through(text, ")" + delimiter + "\"", length);
}

/// Just enough of C++'s lexical rules to find CUDA's syntax outside comments and literals. Gives
/// views into `source`: words, literals, "::", "->", "##", other punctuation a character at a time,
/// and the "\n" that ends a preprocessor directive.
std::vector<std::string_view> tokens_of(std::string_view source) {
  std::vector<std::string_view> tokens;
  bool in_directive = false;
  for (size_t length = 0; !source.empty(); source.remove_prefix(length)) {
    length = ignored_length(source);
    if (length > 0) continue;
    length = token_length(source);
    const bool is_space = std::isspace(static_cast<unsigned char>(source[0])) != 0;
    if (!is_space || (in_directive && source[0] == '\n'))
      tokens.push_back(source.substr(0, length));
    in_directive = source[0] == '#' || (in_directive && source[0] != '\n');
  }
  return tokens;
}

using Place = int64_t;

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : source_(source), tokens_(tokens_of(source)) {}

  std::string result() {
    for (Place place = 0; place < std::ssize(tokens_); ++place) {
      if (is_triple(place, '<') && at(place - 1) != "operator") rewrite_launch(place);
      if (at(place) == "__launch_bounds__" && at(place + 1) == "(") add_bounds_check(place + 1);
      // `__shared__` becomes a storage class, which a standard attribute may not follow.
      if (at(place) == "alignas" && at(place - 1) == "__shared__") {
        edits_.push_back({at(place).data(), at(place).size(), "__align__"});
      }
    }
    std::ranges::stable_sort(edits_, {}, &Edit::start);
    std::string text;
    const char* copied = source_.data();
    for (const Edit& edit : edits_) {
      if (edit.start < copied) continue;
      text.append(copied, edit.start).append(edit.text);
      copied = edit.start + edit.length;
    }
    return text.append(copied, source_.data() + source_.size());
  }

 private:
  struct Edit {
    const char* start;
    size_t length;
    std::string text;
  };

  /// Beyond either end it is as if a directive had just ended.
  std::string_view at(Place place) const {
    return place >= 0 && place < std::ssize(tokens_) ? tokens_[place] : "\n";
  }

  bool touches_next(Place place) const { return at(place).end() == at(place + 1).begin(); }

  bool is_triple(Place place, char letter) const {
    const std::string_view one(&letter, 1);
    return at(place) == one && at(place + 1) == one && at(place + 2) == one &&
           touches_next(place) && touches_next(place + 1);
  }

  bool is_name(Place place) const {
    constexpr std::array keywords = {"if", "else", "for", "while", "do", "return", "constexpr"};
    return is_word(at(place)) && std::ranges::count(keywords, at(place)) == 0;
  }

  /// The bracket that pairs with the one at `place`. Angle brackets count only outside others.
  std::optional<Place> partner(Place place, Place step) const {
    const bool is_angle = at(place) == ">";
    int depth = 0;
    int angles = 0;
    for (; at(place) != "\n"; place += step) {
      const std::string_view token = at(place);
      if (token == "(" || token == "[") ++depth;
      if (token == ")" || token == "]") --depth;
      if (is_angle && depth == 0 && token == "<") ++angles;
      if (is_angle && depth == 0 && token == ">") --angles;
      if (depth == 0 && angles == 0) return place;
    }
    return std::nullopt;
  }

  /// The first token of the expression that ends at `last`, such as `ns::scale<T>` or `table[i]`.
  std::optional<Place> kernel_start(Place last) const {
    if (at(last) == ")" || at(last) == "]" || at(last) == ">") {
      const std::optional<Place> open = partner(last, -1);
      if (!open) return std::nullopt;
      if (at(last) == ")" && !is_name(*open - 1) && at(*open - 1) != ">") return open;
      return kernel_start(*open - 1);
    }
    if (!is_name(last)) return std::nullopt;
    const std::string_view link = at(last - 1);
    if (link == "::" && !is_name(last - 2) && at(last - 2) != ">") return last - 1;
    if (link == "::" || link == "." || link == "->" || link == "##") return kernel_start(last - 2);
    return last;
  }

  /// The first token from `place` on, outside brackets, of which `is_wanted` holds.
  template <class Predicate>
  std::optional<Place> find_in_statement(Place place, const Predicate& is_wanted) const {
    for (; at(place) != ";" && at(place) != "\n"; ++place) {
      if (is_wanted(place)) return place;
      if (at(place) != "(" && at(place) != "[") continue;
      const std::optional<Place> close = partner(place, 1);
      if (!close) break;
      place = *close;
    }
    return std::nullopt;
  }

  void rewrite_launch(Place open) {
    const std::optional<Place> start = kernel_start(open - 1);
    const std::optional<Place> close = find_in_statement(
        open, [&](Place place) { return is_triple(place, '>') && at(place + 3) == "("; });
    if (!start || !close) return;
    edits_.push_back({at(*start).begin(), 0, " SHAPEFUZZ_SIMT_KERNEL("});
    edits_.push_back({at(open).begin(), 3, ").with("});
    edits_.push_back({at(*close).begin(), 3, ")"});
  }

  void add_bounds_check(Place open) {
    const std::optional<Place> body =
        find_in_statement(open, [&](Place place) { return at(place) == "{"; });
    if (!body) return;
    std::string check = "{ ::sf::simt::check_launch_bounds";
    for (Place place = open, close = *partner(open, 1); place <= close; ++place) {
      check.append(at(place)).append(touches_next(place) || place == close ? "" : " ");
    }
    edits_.push_back({at(*body).begin(), 1, check + ";"});
  }

  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::vector<Edit> edits_;
};

}  // namespace

std::string rewritten(std::string_view source) { return Rewriter(source).result(); }

}  // namespace sf::simt
