// The PTX reader.
#include <gmock/gmock.h>

#include <random>

#include "fuzz/corpus/files.h"
#include "fuzz/simt/machine/module.h"
#include "tests/support/program.h"

namespace sf::simt {
namespace {

using testing::HasSubstr;

std::string sample() {
  return runner::read_file(test::source_path("tests/parsers/seeds/ptx/kernel"));
}

std::string complaint_about(const std::string& text) {
  try {
    Module(text).kernel("kernel");
    return "";
  } catch (const Fault& fault) {
    EXPECT_EQ(fault.cause, cause::unsupported);
    return fault.problem;
  }
}

std::string in_kernel(const std::string& body) {
  return ".version 8.0\n.entry kernel() {\n.reg .b32 %r<3>;\n" + body + "\n}";
}

TEST(Ptx, VariablesGetTheirValuesAndLinesTheirFiles) {
  Module module(sample());
  const auto* table = reinterpret_cast<const float*>(module.variable("table")->data);
  EXPECT_THAT(std::vector(table, table + 4), testing::ElementsAre(1.5, 1, -2000, 2));
  EXPECT_EQ(*reinterpret_cast<const uintptr_t*>(module.variable("pointers")->data),
            module.variable("counter")->start + 4);
  const Program& program = module.kernel("kernel");
  EXPECT_THAT(program.missing, testing::IsEmpty());
  EXPECT_EQ(program.most_threads, 128);
  EXPECT_EQ(program.lines_of(program.code.back()),
            (std::vector<SourceLine>{{"café.h", 5}, {"kernel.cu", 10}}));
}

TEST(Ptx, AMistakeGetsItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"", "line 1: expected .version"},
      {".version 8.0\n.entry kernel() {\n{ ret; }", "line 2: this \"{\" is never closed"},
      {".version 8.0\n\n.global .u32 a[1] = {1, 2};", "line 3: there are more values"},
      {".version 8.0\n/* a\nb */ \x01",
       "line 3: expected a function, a variable or a directive, found the byte 0x01"},
      {in_kernel("add.s32 %r1, %r2 %r0;"), "line 4: expected \";\", found \"%r0\""},
      {in_kernel("add.s32 %r1, %r2;"), "line 4: add needs more operands"},
      {in_kernel("\nadd.s32 %r1, %r3, 1;"), "line 5: %r3 is not declared"},
      {in_kernel("mov.b32 %r1, 0f3F80;"), "line 4: \"0f3F80\" is no number"},
      {in_kernel("bra nowhere;"), "line 4: there is no label \"nowhere\""},
      {in_kernel("ld.v2.b32 {%r1}, [0];"), "line 4: ld needs 2 registers here, and has 1"},
      {in_kernel("mov.b32 %r1, " + std::string(100000, '(') + ";"),
       "line 4: an operand is nested over 64 deep"},
      {in_kernel(std::string(100000, '{') + std::string(100000, '}')),
       "line 4: braces are nested over 64 deep"}};
  for (const auto& [text, cause] : mistakes) EXPECT_THAT(complaint_about(text), HasSubstr(cause));
}

TEST(Ptx, AnUnknownInstructionIsKeptForWhenItIsReached) {
  Module module(in_kernel("wgmma.fence.sync.aligned;\nadd.newly.s32 %r1, %r1, 1;"));
  EXPECT_THAT(module.kernel("kernel").missing,
              testing::ElementsAre("the instruction wgmma.fence.sync.aligned",
                                   "the instruction add.newly.s32"));
}

TEST(Ptx, BlanksAndCommentsChangeNothing) {
  const size_t operations = Module(sample()).kernel("kernel").code.size();
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(1);
  const std::array fillers = {" ", "\t", "\r\n", " /* } */ ", " // {\n"};
  for (int round = 0; round < 50; ++round) {
    std::string text;
    for (const char c : sample()) {
      text += c;
      if ((c == ';' || c == ',') && random() % 2 == 0) text += fillers[random() % fillers.size()];
    }
    EXPECT_EQ(Module(text).kernel("kernel").code.size(), operations) << text;
  }
}

TEST(Ptx, DamagedTextIsReadOrRefusedWithALine) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text = sample();
    const std::string piece = text.substr(random() % text.size(), random() % 8);
    text.replace(random() % text.size(), random() % 8, piece);
    const std::string complaint = complaint_about(text);
    if (complaint.empty()) continue;
    ++refused;
    EXPECT_THAT(complaint, testing::ContainsRegex("line [1-9][0-9]*: .|has no kernel")) << text;
  }
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace sf::simt
