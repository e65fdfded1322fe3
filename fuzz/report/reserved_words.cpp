#include "fuzz/report/reserved_words.h"

#include <string>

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

}  // namespace

bool is_reserved(std::string_view word, Language language) {
  if (language == Language::python) return is_among(python_words, word);
  return is_among(cpp_keywords, word) || is_among(cpp_names, word) || may_be_a_macro(word);
}

}  // namespace sf::report
