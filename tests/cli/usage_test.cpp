// Bad usage and bad input exit 2, and name the place and the cause.
#include <gmock/gmock.h>

#include "tests/support/program.h"

namespace sf::test {
namespace {

using testing::HasSubstr;

void expect_refused(const Sandbox& box, const std::vector<std::string>& arguments,
                    const std::string& message) {
  const Finished run = box.run("planted", arguments);
  EXPECT_EQ(run.status, 2) << message;
  EXPECT_THAT(run.err, HasSubstr(message));
}

TEST(Usage, BadCaseFiles) {
  const std::string start = R"({"format": 1, "property": "planted/wrong/one", )";
  const std::vector<std::pair<std::string, std::string>> files = {
      {"{\n  \"format\": 1\n  \"case\"", "not valid JSON: parse error at line 3"},
      {"", "the file is empty"},
      {"[]", "expected an object, found array"},
      {std::string(5000, '['), "nested over 200 deep"},
      {R"({"format": 2, "more": 1})",
       "format: expected 1, found 2; the file needs a newer shapefuzz"},
      {R"({"format": 1, "case": {}})", R"(the field "property" is missing)"},
      {R"({"format": 1, "property": "planted/wrong/once", "case": {}})",
       R"(property: no property "planted/wrong/once"; did you mean "planted/wrong/one"?)"},
      {start + R"("expects": "fail", "case": {}})",
       R"(expects: no such field; did you mean "expect"?)"},
      {start + R"("expect": "crash", "case": {}})",
       R"(expect: expected "pass" or "fail", found "crash")"},
      {start + R"("requires": ["gpu"], "case": {}})", R"(requires: "gpu" is not known)"},
      {start + R"("when": "L >", "case": {}})", "when: column 4: expected a number"},
      {start + R"("when": "LL > 5", "case": {}})",
       R"(when: the case has no dim "LL"; did you mean "L"?)"},
      {start + R"("when": "L > 5", "case": {}})",
       R"(when: "L > 5" is false for the case itself, which has L=1)"},
      {start + R"("case": {"L": 5000}})", "case.L: 5000 is not an integer in 1..4096"},
      {start + R"("case": {"L": null}})", "case.L: null is no value"}};
  const Sandbox box;
  for (const auto& [text, message] : files) {
    box.write("bad.json", text);
    for (const char* verb : {"replay", "shrink"})
      expect_refused(box, {verb, "bad.json"}, "bad.json: " + message);
  }
}

TEST(Usage, BadArguments) {
  const Sandbox box;
  expect_refused(box, {}, "a verb is needed");
  expect_refused(box, {"chek"}, R"(no verb "chek"; did you mean "check"?)");
  expect_refused(box, {"check", "planted/wrong", "planted/rong"},
                 R"(pattern "planted/rong" matches no property; did you mean "planted/wrong"?)");
  expect_refused(box, {"corpus", "list"}, R"(no verb "corpus list"; there is only "corpus add")");
  expect_refused(box, {"check", ""}, "a pattern is empty");
  expect_refused(box, {"check", "wrong"}, "did you mean '*/wrong'?");
  expect_refused(box, {"check", "--json", "--stats"},
                 "--json: expected a value, found the option --stats");
  expect_refused(box, {"check", "--cases", "0"}, "--cases: expected a whole number in 1..");
  expect_refused(box, {"check", "--seed", "-1"}, "--seed");
  expect_refused(box, {"check", "--time", "5 parsecs"}, R"(--time: expected a duration)");
  expect_refused(box, {"check", "--memory", "512"}, "--memory: expected a size with its unit");
  expect_refused(box, {"check", "--device", "tpu"},
                 R"(--device: expected cpu, cuda or simt, found "tpu")");
  expect_refused(box, {"check", "--corpus", "nowhere"}, "--corpus: there is no folder nowhere");
  expect_refused(box, {"replay", "missing.json"}, "missing.json: No such file or directory");
  expect_refused(box, {"replay", "--corpus", "empty"}, "empty: there is no case file");
  box.write("fine.json", R"({"format": 1, "property": "planted/wrong/one", "case": {}})");
  expect_refused(box, {"shrink", "fine.json"}, "fine.json: the case passes");
}

TEST(Usage, WordsThatDoNotFitTheVerb) {
  const Sandbox box;
  expect_refused(box, {"check", "--sed", "1"}, R"(no option --sed; did you mean "--seed"?)");
  expect_refused(box, {"check", "--seed"}, "--seed: expected a value, found nothing");
  expect_refused(box, {"check", "--seed", "1", "--seed=2"}, "--seed is given twice");
  expect_refused(box, {"check", "--stats=maybe"}, "--stats: expected true or false");
  expect_refused(box, {"--seed", "1", "check"}, "expected a verb, found the option --seed");
  expect_refused(box, {"corpus"}, "a verb is needed");
  expect_refused(box, {"nightly"}, "--time is required");
  expect_refused(box, {"shrink"}, "FILE is required");
  expect_refused(box, {"shrink", "a", "b"}, "expected one FILE, found 2");
  expect_refused(box, {"repro", "a", "--no-explain"}, "--no-explain requires --issue");
  expect_refused(box, {"repro", "a", "--language", "c"}, "--language: expected one of cpp, python");
  expect_refused(box, {"corpus", "add", "a", "--statement", "s"}, "requires --fingerprint");
  expect_refused(box, {"corpus", "add", "a", "--name=n", "--fingerprint=f"}, "excludes --name");
  expect_refused(box, {"replay", "--", "--help"}, "--help: No such file or directory");
}

TEST(Usage, HelpComesBeforeAnyComplaint) {
  const Sandbox box;
  const Finished help = box.run("planted", {"nightly", "--sed", "--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("planted nightly [PATTERN...] [OPTION...]"));
  EXPECT_THAT(help.out, HasSubstr("--time DURATION"));
  EXPECT_THAT(help.out, testing::Not(HasSubstr("--night-device")));
}

TEST(Usage, APatternIsAPrefixOrAGlob) {
  const Sandbox box;
  EXPECT_EQ(box.run("planted", {"list", "planted/wrong/t"}).out, "planted/wrong/two\n");
  EXPECT_EQ(box.run("planted", {"list", "planted/wrong/two/"}).out, "planted/wrong/two\n");
  EXPECT_EQ(box.run("planted", {"list", "planted/wrong/t/"}).out, "");
  EXPECT_EQ(box.run("planted", {"list", " */flaky/\r"}).out, "planted/flaky/state\n");
  EXPECT_EQ(box.run("planted", {"list", "*/flaky", "*/*/?ne"}).out,
            "planted/flaky/state\nplanted/wrong/one\n");
}

TEST(Usage, AFindingThatCannotBeSavedIsStillShown) {
  const Sandbox box;
  box.write("taken", "");
  const Finished run = box.run("planted", {"check", "planted/wrong/one", "--out", "taken"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.out, HasSubstr("wrong for length 6"));
  EXPECT_THAT(run.err, HasSubstr("cannot write taken/findings/"));
}

}  // namespace
}  // namespace sf::test
