#include "fuzz/corpus/json_limits.h"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "fuzz/corpus/json.h"

namespace sf::runner {
namespace {

using engine::CaseError;

constexpr size_t max_nesting = 200;
/// An object keeps its order, and so is searched from the start for each key.
constexpr size_t max_keys = 10'000;
constexpr size_t max_key_bytes = 1000;

/// A pass of its own, because with a callback the parser takes quadratic time on lists of objects.
class Checker final : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(size_t) override { return open(); }
  bool start_array(size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (name.size() > max_key_bytes) {
      throw CaseError(fmt::format("a key is longer than {} bytes", max_key_bytes));
    }
    if (!keys_.back().insert(name).second) {
      throw CaseError(fmt::format("the key {} appears twice in one object", Json(name).dump()));
    }
    if (keys_.back().size() > max_keys) {
      throw CaseError(fmt::format("an object has over {} keys", max_keys));
    }
    return true;
  }

  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    // Without the library's own code: "[json.exception.parse_error.101] parse error at line 1..."
    constexpr size_t longest = 400;
    const std::string_view message = error.what();
    throw CaseError(
        fmt::format("not valid JSON: {}", message.substr(message.find(' ') + 1, longest)));
  }

 private:
  bool open() {
    if (keys_.size() == max_nesting)
      throw CaseError(fmt::format("nested over {} deep", max_nesting));
    keys_.emplace_back();
    return true;
  }

  bool close() {
    keys_.pop_back();
    return true;
  }

  /// Those of each open object or list.
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

void check_json(std::string_view text) {
  Checker checker;
  Json::sax_parse(text, &checker);
}

}  // namespace sf::runner
