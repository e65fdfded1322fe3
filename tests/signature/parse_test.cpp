#include <gmock/gmock.h>

#include "fuzz/corpus/typed.h"
#include "fuzz/signature/draw.h"

namespace sf::signature {
namespace {

using testing::HasSubstr;

std::string error_of(const std::string& text) {
  try {
    parse(text);
  } catch (const SignatureError& error) {
    return error.what();
  }
  return "no error";
}

/// The rest of the signature, from the caret on.
std::string pointed_at(const std::string& text) {
  std::string error = error_of(text);
  const size_t line = error.rfind('\n');
  if (line == std::string::npos) return error;
  return text.substr(error.size() - line - 4);
}

TEST(Parse, TakesTheWholeGrammar) {
  for (const char* text : {
           "pred: f32[B,C,H,W] in 0..1; target: i64|u8[B,H,W] in 0..<C; C in 1..300",
           "samples: list[f32[3,~L], N]; k: int in 1..8; where k <= N",
           "x: T[...,D] grad; w: T[...,2*D] contiguous; T in f32|f16; z: f32[D] in any",
           "samples: List[f32[~L]]",
           "y: i64[B] in 0..<B or -100 contiguous; masks: list[u8[~H] in 0..3 or 255]",
           "x: f32[]; eps: float in 1e-6..0.5; keep: bool;",
           "x: torch.float32[B, H // 2 + 1];\ny: Float64[B,H]",
       }) {
    EXPECT_EQ(error_of(text), "no error") << text;
  }
}

TEST(Parse, TakesASignatureAsPeopleTypeIt) {
  for (const char* text : {
           "\uFEFFx: f32[B,3];\r\nB in 2..5",
           "x:\u00A0Float32[B, 3.0,];  B in 2.0..5.0;",
           "# images; or clips\nx: torch.float32[B # batch\n, 3]; B in 2..5 # few",
       }) {
    const Signature signature = parse(text);
    const auto x =
        runner::typed_input([&](Source& src) { return draw(signature, src); }, R"({"B": 5})");
    EXPECT_EQ(shape_of(signature.parameters.at(0).type, x.dims, {}), Shape({5, 3})) << text;
    EXPECT_EQ(signature.parameters.at(0).type.dtypes, std::vector{ElementType{f32}}) << text;
  }
  EXPECT_EQ(pointed_at("x: f32[B,3.05]"), ".05]");
}

TEST(Parse, PointsAtTheMistake) {
  EXPECT_EQ(pointed_at("x: f33[B]"), "f33[B]");
  EXPECT_EQ(pointed_at("x: f32[B] gard"), "gard");
  EXPECT_EQ(pointed_at("x: f32[B]; x: f32[C]"), "x: f32[C]");
  EXPECT_EQ(pointed_at("x: f32[Batch]; Bacth in 1..3"), "Bacth in 1..3");
  EXPECT_EQ(pointed_at("x: f32[B; y: f32[B]"), "; y: f32[B]");
}

TEST(Parse, Suggests) {
  EXPECT_THAT(error_of("x: f33[B]"), HasSubstr("f32"));
  EXPECT_THAT(error_of("x: f32[B] contigous"), HasSubstr("\"contiguous\""));
  EXPECT_THAT(error_of("x: f32[Batch]; where Bacth > 2"), HasSubstr("\"Batch\""));
}

TEST(Parse, RefusesWhatNothingSatisfies) {
  for (const char* text : {
           "x: f32[B]; B in 5..2",
           "x: f32[B]; B in 3..<3",
           "x: f32[B,C]; B in 1..4; C in 8..9; where B > C",
           "x: f32[B]; where B % 2 == 0 and B % 2 == 1",
           "x: u8[B] in 300..400",
           "x: f32[B] in 1..0",
           "x: f32[B - 5000]",
       }) {
    EXPECT_NE(error_of(text), "no error") << text;
  }
}

TEST(Parse, RefusesAnIgnoredLabelThatIsNone) {
  EXPECT_THAT(error_of("y: u8[B] in 0..3 or -100"), HasSubstr("u8 cannot hold -100"));
  EXPECT_THAT(error_of("y: f32[B] in 0..3 or -1"), HasSubstr("only integers"));
  EXPECT_THAT(error_of("y: i64[B] in 0..3 or B"), HasSubstr("expected one integer"));
  EXPECT_THAT(error_of("k: int in 0..3 or -1"), HasSubstr("only a tensor"));
}

TEST(Parse, RefusesWhatHasNoMeaning) {
  for (const char* text : {"", "x: f32[~L]", "x: i64[B] grad", "x: T[B]", "x: f32[...,B,...]"}) {
    EXPECT_NE(error_of(text), "no error") << text;
  }
}

}  // namespace
}  // namespace sf::signature
