// Which branches the kernels took, for the fuzzer, and which lines ran, for scripts/coverage.sh.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <set>
#include <utility>

#include "fuzz/simt/runtime/kernels.h"

namespace sf::simt {
namespace {

struct Coverage {
  std::set<const Program*> of_case;
  std::set<SourceLine> written;
  const char* path = std::getenv("SHAPEFUZZ_COVERAGE");
};

Coverage& coverage() {
  static Coverage& instance = *new Coverage;
  return instance;
}

void append_lines(const char* word, const std::set<SourceLine>& lines) {
  std::string text;
  for (const SourceLine& line : lines)
    text += fmt::format("{}\t{}\t{}\n", word, line.path, line.line);
  if (!text.empty()) std::ofstream(coverage().path, std::ios::app) << text << std::flush;
}

}  // namespace

void note_launch(const Program& program) {
  if (device().runs_cases) coverage().of_case.insert(&program);
}

void collect_coverage(void (*add_branch)(uint64_t)) {
  Coverage& state = coverage();
  if (add_branch == nullptr && state.path == nullptr) return;
  std::set<SourceLine> fresh;
  for (const Program* program : state.of_case) {
    const uint64_t seed = std::hash<std::string>()(program->name) + program->code.size();
    int last_location = -1;
    for (size_t site = 0; site < program->code.size(); ++site) {
      const Op& op = program->code[site];
      const uint8_t outcomes = std::exchange(op.outcomes, 0);
      if (outcomes == 0) continue;
      if (add_branch != nullptr && (op.guard != 0 || site == program->entry)) {
        // Whether some lane has skipped it, and whether some lane has run it.
        for (const uint8_t way : {1 | 2, 2 | 4}) {
          if ((outcomes & way) != 0)
            add_branch((seed + (8 * site) + way) * 0x9E3779B97F4A7C15 >> 16);
        }
      }
      if (state.path == nullptr || std::exchange(last_location, op.location) == op.location)
        continue;
      for (const SourceLine& line : program->lines_of(op, false)) {
        if (state.written.insert(line).second) fresh.insert(line);
      }
    }
  }
  state.of_case.clear();
  append_lines("ran", fresh);
}

void list_lines() {
  // The first worker does it.
  if (coverage().path == nullptr || std::ifstream(coverage().path).peek() != EOF) return;
  std::set<SourceLine> lines;
  for (const Program* program : readable_kernels()) {
    for (const Op& op : program->code) {
      for (const SourceLine& line : program->lines_of(op, false)) lines.insert(line);
    }
  }
  append_lines("has", lines);
}

}  // namespace sf::simt
