// Case files as people save and type them, and the limits on them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/files.h"
#include "fuzz/corpus/json.h"
#include "tests/support/program.h"
#include "tests/support/shrinking.h"

namespace sf {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

void draw(Source& src) {
  const DType dtype = src.pick("dtype", std::vector{f64, f32, i64});
  src.flag("keep");
  src.permutation("order", 2);
  src.choice("mode", {"plain", "nchw", "NCHW"});
  src.array("x", dtype, {src.dim("L", 1, 9)}, Values::any());
}

const char* const clean = R"({
  "format": 1,
  "property": "a/b/c",
  "expect": "fail",
  "requires": ["cpu"],
  "note": "é, // True ,] \" # NaN",
  "case": {"dtype": "f32", "keep": true, "order": [1, 0], "L": 3, "x": ["nan", "-inf", 2]}
})";

/// The file as we would write it after running it, or the error.
std::string read_as(const std::string& saved) {
  try {
    runner::CaseFile file = runner::parse_case_file(saved, "file");
    file.tree = runner::parse_tree(test::text_of(engine::replay(draw, file.tree).value()));
    return to_text(file);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string with(const std::string& old, const std::string& typed, std::string text = clean) {
  size_t at = text.find(old);
  EXPECT_NE(at, std::string::npos) << old;
  for (; at != std::string::npos; at = text.find(old, at + typed.size())) {
    text.replace(at, old.size(), typed);
  }
  return text;
}

std::string utf16(bool big_endian) {
  std::string bytes;
  for (const char letter : with("é", "\xE9")) {
    bytes += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  }
  return bytes;
}

std::string repeated(const std::string& text, int64_t count) {
  std::string all;
  for (int64_t i = 0; i < count; ++i) all += text;
  return all;
}

TEST(SavedForms, GiveWhatTheCleanFileGives) {
  const std::string wanted = read_as(clean);
  ASSERT_THAT(wanted, HasSubstr(R"("note": "é, // True ,] \" # NaN")"));
  ASSERT_THAT(wanted, HasSubstr(R"("order": [1, 0], "L": 3, "x": ["nan", "-inf", 2.0])"));
  for (const std::string& saved : {
           "\xEF\xBB\xBF"s + clean,
           with("\n", "\r\n"),
           with("\n", "\r"),
           with("  ", "\u00A0"),
           "\xFF\xFE" + utf16(false),
           "\xFE\xFF" + utf16(true),
           utf16(false),
           utf16(true),
           with("{\n", "// it's \"new\"\n{ /* a\n b */ # c\n"),
           with("2]}", "2,], /* last */ },"),
           with("\"L\": 3", "\"L\": 3.0"),
           with("\"L\": 3", "\"L\": 3e0"),
           with("[1, 0]", "[1.0, 0.0]"),
           with("\"format\": 1", "\"format\": 1.0"),
           with("f32", "Float32"),
           with("f32", "torch.float32"),
           with("f32", " F32 "),
           with("a/b/c", "a/b/c "),
           with("fail", "FAIL"),
           with("cpu", "CPU"),
           with("true", "True"),
           with(R"("nan", "-inf")", "NaN, -Infinity"),
           with(R"("nan", "-inf")", R"("NaN", "-Infinity")"),
       }) {
    EXPECT_EQ(read_as(saved), wanted) << saved;
  }
}

TEST(SavedForms, ThatAreAmbiguousOrBrokenNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {" \n", "the file is empty"},
      {with("f32", "float"), R"(case.dtype: cannot be the text "float")"},
      {with("\"keep\"", R"("mode": "Nchw", "keep")"), R"(case.mode: cannot be the text "Nchw")"},
      {with("\"L\": 3", R"("L": "3")"), R"(case.L: expected a number, found the text "3")"},
      {with("\"L\"", "'L'"), "line 7: text goes in straight double quotes"},
      {with("\"L\"", "\u201CL\u201D"), "line 7: text goes in straight double quotes"},
      {with("[1, 0]", "[1.5, 0]"), "case.order: expected a list with each of 0..1 once"},
      {with("[1, 0]", "[,]"), "parse error at line 7"},
      {with("[1, 0]", "[1, 0,,]"), "parse error at line 7"},
      {with("{\n", "{ /* a\n"), "line 1: this comment has no end"},
      {with("é", "\xE9"), "ill-formed UTF-8"},
      {clean + "\0{}"s, "line 8: a zero byte"},
      {"\xFF\xFE" + utf16(false) + "x", "cannot be read as UTF-16"},
      {"\xFF\xFE\0\0{\0\0\0"s, "this is UTF-32"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
      {with("f32", "i64", with(R"("nan", "-inf")", "0, 9007199254740993.0")), "lost digits"},
      {with("f32", "i64", with(R"("nan", "-inf")", "0, -9223372036854775809")), "lost digits"},
  };
  for (const auto& [saved, cause] : files) EXPECT_THAT(read_as(saved), HasSubstr(cause));
}

TEST(SavedForms, PastALimitAreRefused) {
  std::string keys;
  for (int key = 0; key <= 10'000; ++key) keys += fmt::format(R"("{}": 0,)", key);
  EXPECT_EQ(read_as("{" + keys + "}"), "file: an object has over 10000 keys");
  EXPECT_EQ(read_as(with("keep", repeated("k", 1001))), "file: a key is longer than 1000 bytes");
  EXPECT_EQ(read_as(repeated("[", 201)), "file: nested over 200 deep");
  EXPECT_THAT(read_as("[" + repeated("0,", runner::max_case_values) + "0]"),
              HasSubstr("over 2000000 values"));
  EXPECT_THAT(
      read_as(with("\"expect\"", R"("when": ")" + repeated("1+", 9000) + R"(1", "expect")")),
      HasSubstr("longer than 16384 bytes"));
  EXPECT_LT(read_as(with("f32", repeated("f", 1 << 20))).size(), 1000);
}

TEST(SavedForms, AtTheLimitsAreRead) {
  EXPECT_EQ(runner::parse_json(repeated("[", 200) + repeated("]", 200)).size(), 1);
  // In quadratic time, this would outlast the test's timeout.
  EXPECT_EQ(runner::parse_json("[" + repeated("{},", 300'000) + "]").size(), 300'000);
  EXPECT_EQ(runner::parse_json(R"({"a": {"a": 1, "b": 2}, "b": [{"a": 1}, {"a": 2}]})").size(), 2);
  EXPECT_THAT(read_as(R"({"b": [{"a": {"c": []}, "\u0061": 2}]})"), HasSubstr("appears twice"));
}

TEST(SavedForms, KeepTheLayoutThatNamesAFinding) {
  const std::string text = fmt::format(R"({{
  "short": {{"a": [1, 2.5], "b": "x,\n", "c": {{}}}},
  "rows": [
    [{0}0],
    []
  ],
  "{1}": {{
  }}
}})",
                                       repeated("10, ", 30), repeated("k", 100));
  EXPECT_EQ(runner::tree_text(runner::parse_tree(text)), text);
}

TEST(SavedForms, AFolderGivesEveryCaseFileAndNoHiddenOne) {
  const test::Sandbox box;
  box.write("a.json", clean);
  box.write("B.JSON", clean);
  box.write("._a.json", "\0\5\26\7"s);
  EXPECT_EQ(runner::read_cases(box.path("")).size(), 2);
}

}  // namespace
}  // namespace sf
