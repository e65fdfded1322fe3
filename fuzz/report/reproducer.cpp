#include "fuzz/report/reproducer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>
#include <set>
#include <span>
#include <sstream>

#include "fuzz/corpus/escape.h"
#include "fuzz/report/tensor_code.h"

namespace sf::report {
namespace {

constexpr std::string_view python_words =
    " False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield print torch ";

constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
    "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
    "consteval constexpr constinit continue contract_assert decltype default delete do double "
    "dynamic_cast else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
    "public register reinterpret_cast requires return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid "
    "typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq ";

/// The macros in lower case, and what the program uses.
constexpr std::string_view cpp_names =
    " assert errno i386 linux math_errhandling sched_priority stderr stdin stdout unix "
    "element int64_t std torch ";

bool is_among(std::string_view words, std::string_view word) {
  return words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

/// Headers define thousands, such as EOF, NAN, M_PIf and L_tmpnam.
bool may_be_a_macro(std::string_view word) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  return word.size() > 2 && is_upper(word[0]) && (is_upper(word[1]) || word[1] == '_');
}

/// A keyword, a name that may be a macro, or one that the program itself uses.
bool is_reserved(std::string_view word, Language language) {
  if (language == Language::python) return is_among(python_words, word);
  return is_among(cpp_keywords, word) || is_among(cpp_names, word) || may_be_a_macro(word);
}

/// A list, tuple or dict, put together from the rows of its leaves.
struct Literal {
  /// What a row's name has for it: "[0]", ".0" or "['ids']".
  std::string step;
  /// Of a leaf.
  std::string code;
  std::vector<Literal> children;

  void add(std::span<const std::string> steps, std::string leaf) {
    if (steps.size() == 1 || children.empty() || children.back().step != steps[0])
      children.push_back({.step = steps[0]});
    if (steps.size() > 1) return children.back().add(steps.subspan(1), std::move(leaf));
    children.back().code = std::move(leaf);
  }

  std::string python(const std::string& indent) const {
    if (children.empty()) return code;
    const std::string& first = children[0].step;
    const bool is_dict = first.starts_with("['");
    const std::string_view brackets = is_dict ? "{}" : first[0] == '.' ? "()" : "[]";
    std::string text{brackets[0], '\n'};
    for (const Literal& child : children) {
      const bool has_key = is_dict && child.step.starts_with("['");
      const std::string key =
          has_key ? fmt::format("{:?}: ", child.step.substr(2, child.step.size() - 4)) : "";
      text += fmt::format("{}    {}{},\n", indent, key, child.python(indent + "    "));
    }
    return text + indent + brackets[1];
  }
};

/// Splits "batch['ids'][0]" into "batch" and its steps.
std::vector<std::string> steps_of(std::string name) {
  static const std::regex last_step(R"((\[[0-9]+\]|\.[0-9]+|\['[^'\\]*'\])$)");
  std::vector<std::string> steps;
  for (std::smatch step; std::regex_search(name, step, last_step);) {
    steps.insert(steps.begin(), step.str());
    name.resize(step.position());
  }
  steps.insert(steps.begin(), std::move(name));
  return steps;
}

class ProgramWriter {
 public:
  ProgramWriter(Language language, bool on_gpu) : language_(language), on_gpu_(on_gpu) {}

  void add(const detail::InputRow& row) {
    const std::optional<Value> value = value_of(row);
    const std::vector<std::string> steps = steps_of(row.name);
    // C++ has a literal only for a list of tensors.
    const bool is_listed =
        steps.size() == 2 && row.array.defined() && steps[1][0] == '[' && steps[1][1] != '\'';
    if (value && (is_cpp() ? is_listed : steps.size() > 1)) {
      if (steps[0] != open_.step) close_literal();
      open_.step = steps[0];
      open_.add(std::span(steps).subspan(1), value->code);
      return;
    }
    if (value || steps[0] != open_.step) close_literal();
    if (value) {
      define(value->type, row.name, value->code);
    } else {
      body_ += comment(fmt::format("{}: {}", row.name, row.text), indent());
    }
  }

  std::string finish(std::string_view title) {
    close_literal();
    const std::string call = comment("Call the function under test here.", indent());
    // Python reads a comment on the first two lines as the file's encoding, if it looks like one.
    if (!is_cpp())
      return fmt::format("import torch\n\n{}{}\n{}{}", comment(title, ""), body_, call, shown_);
    return fmt::format(
        "{}#include <torch/types.h>\n\n#include <cmath>\n#include <iostream>\n#include "
        "<vector>\n\nint main() {{\n{}\n{}{}}}\n",
        comment(title, ""), body_, call, shown_);
  }

 private:
  struct Value {
    /// In C++.
    std::string_view type;
    std::string code;
  };

  std::optional<Value> value_of(const detail::InputRow& row) const {
    const std::string& text = row.text;
    if (row.array.defined()) return Value{"torch::Tensor", tensor_code(row, language_, on_gpu_)};
    if (row.scalar_type == "float")
      return Value{"double", number_code(std::strtod(text.c_str(), nullptr), language_)};
    if (row.scalar_type == "int")
      return Value{"int64_t", number_code(int64_t{std::stoll(text)}, language_)};
    if (row.scalar_type == "bool")
      return Value{"bool", is_cpp() ? text : text == "true" ? "True" : "False"};
    // Its text has quotes and escapes already.
    if (row.scalar_type == "str") return Value{"const char*", text};
    if (text == "[]") return Value{"std::vector<torch::Tensor>", is_cpp() ? "{}" : text};
    if (!is_cpp() && (text == "None" || text == "{}" || text == "()")) return Value{"", text};
    return std::nullopt;
  }

  bool is_cpp() const { return language_ == Language::cpp; }
  std::string_view indent() const { return is_cpp() ? "  " : ""; }

  std::string comment(std::string_view text, std::string_view indentation) const {
    const std::string start = fmt::format("{}{} ", indentation, is_cpp() ? "//" : "#");
    std::string lines;
    std::istringstream stream(runner::printable(text));
    for (std::string line; std::getline(stream, line);) {
      // A backslash at a line's end would take the next line into the comment.
      line.erase(line.find_last_not_of("\\ \t") + 1);
      lines += start + line + '\n';
    }
    return lines;
  }

  std::string identifier(const std::string& name) {
    std::string word = std::regex_replace(name, std::regex("[^A-Za-z0-9_]+"), "_");
    word = std::regex_replace(word, std::regex("^_+|_+$"), "");
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0)
      word.insert(0, "input");
    if (is_reserved(word, language_)) word += '_';
    std::string unique = word;
    for (int number = 2; !taken_.insert(unique).second; ++number)
      unique = fmt::format("{}_{}", word, number);
    return unique;
  }

  void define(std::string_view type, const std::string& name, const std::string& value) {
    const std::string variable = identifier(name);
    if (!is_cpp()) {
      body_ += fmt::format("{} = {}\n", variable, value);
      shown_ += fmt::format("print(\"{0} =\", {0})\n", variable);
      return;
    }
    body_ += fmt::format("  {} {} = {};\n", type, variable, value);
    const bool is_list = type.starts_with("std::vector");
    shown_ += fmt::format(
        "  {}std::cout << \"{} = \" << {} << '\\n';\n",
        is_list ? fmt::format("for (const torch::Tensor& element : {}) ", variable) : "", variable,
        is_list ? "element" : variable);
  }

  void close_literal() {
    if (open_.children.empty()) return;
    std::string elements;
    for (const Literal& element : open_.children) elements += "      " + element.code + ",\n";
    define("std::vector<torch::Tensor>", open_.step,
           is_cpp() ? "{\n" + elements + "  }" : open_.python(""));
    open_ = {};
  }

  Language language_;
  bool on_gpu_;
  std::string body_;
  std::string shown_;
  std::set<std::string> taken_;
  /// Its `step` is the name of the whole.
  Literal open_;
};

}  // namespace

std::string reproducer(const std::vector<detail::InputRow>& rows, std::string_view title,
                       Language language, bool on_gpu) {
  ProgramWriter writer(language, on_gpu);
  for (const detail::InputRow& row : rows) writer.add(row);
  return writer.finish(title);
}

}  // namespace sf::report
