#include "fuzz/simt/machine/program.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

namespace sf::simt {
namespace {

bool is_library_file(std::string_view path) {
  constexpr std::array marks = {"-linux/include/",   "/cuda/include/",     "/bin/../include/",
                                "/include/c++/",     "/torch/include/",    "/usr/include/",
                                "/triton/language/", "/_inductor/runtime/"};
  return std::ranges::any_of(marks, [&](const char* mark) { return path.find(mark) != path.npos; });
}

}  // namespace

std::vector<SourceLine> Program::lines_of(const Op& op, bool falls_back) const {
  std::vector<SourceLine> lines;
  std::optional<SourceLine> innermost;
  for (int at = op.location; at >= 0; at = locations[at].inlined_at) {
    const auto file = files->find(locations[at].file);
    if (file == files->end()) continue;
    const SourceLine line{file->second, locations[at].line};
    if (!is_library_file(line.path)) lines.push_back(line);
    if (!innermost) innermost = line;
  }
  if (lines.empty() && innermost && falls_back) lines.push_back(*innermost);
  return lines;
}

std::string source_name(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  if (char* readable = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)) {
    name = readable;
    std::free(readable);
  }
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (size_t at = 0; (at = name.find(anonymous)) != name.npos;) name.erase(at, anonymous.size());
  // A variable inside a function.
  if (symbol.starts_with("_ZZ")) return name.substr(name.rfind(':') + 1);
  if (name.starts_with("void ")) name.erase(0, name.find(' ') + 1);
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    depth += static_cast<int>(name[i] == '<') - static_cast<int>(name[i] == '>');
    if (name[i] == '(' && depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace sf::simt
