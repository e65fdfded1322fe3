// PTX as it is written: https://docs.nvidia.com/cuda/parallel-thread-execution
// Names are views of the text, which must outlive what is read from it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sf::simt::ptx {

/// The message starts with the line of the PTX.
class Error : public std::runtime_error {
 public:
  Error(int line, std::string_view cause)
      : std::runtime_error("line " + std::to_string(line) + ": " + std::string(cause)) {}
};

enum class Space : uint8_t { generic, reg, global, constant, shared, local, param };

struct Type {
  enum Kind : uint8_t { bits, unsigned_integer, signed_integer, real, bfloat, tf32, predicate };
  Kind kind = bits;
  /// Of the whole, so 4 for f16x2.
  uint8_t bytes = 0;
  bool is_pair = false;

  bool is_signed() const { return kind == signed_integer; }
  bool is_integer() const { return kind <= signed_integer; }
  bool operator==(const Type&) const = default;
};

/// From a word such as "f32".
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

struct Operand {
  enum Kind : uint8_t {
    /// A register, variable, label or function, plus `bits`.
    named,
    integer,
    /// `bits` are those of a float, or of a double.
    real32,
    real64,
    /// `[name + bits]`; the name may be empty.
    address,
    /// `{a, b}`, or the `(a, b)` of a call.
    list,
    /// `a|b`
    pair,
  };
  Kind kind = named;
  bool is_negated = false;
  std::string_view name;
  uint64_t bits = 0;
  std::vector<Operand> parts;
  /// In an initialiser, `0xFF00(name)` is one byte of an address.
  uint64_t byte_mask = 0;
};

struct Variable {
  std::string_view name;
  Space space = Space::reg;
  Type type;
  /// 0 for `name[]`.
  uint64_t elements = 1;
  uint64_t alignment = 0;
  /// `%r<4>` declares %r0 to %r3.
  uint64_t numbered = 0;
  bool is_extern = false;
  bool is_managed = false;
  std::vector<Operand> initialiser;

  uint64_t bytes() const { return elements * type.bytes; }
};

/// A line of the source, from `.loc`.
struct Location {
  int file = 0;
  int line = 0;
  /// The index of the call that this was inlined into, which is lower; or -1.
  int inlined_at = -1;
};

struct Statement {
  enum Kind : uint8_t { instruction, label, declaration, open_scope, close_scope };
  Kind kind = instruction;
  /// The opcode, or the label.
  std::string_view name;
  /// Without their dots.
  std::vector<std::string_view> modifiers;
  /// Of a label, the entries of its `.branchtargets`.
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  /// An index of `Body::variables`.
  size_t variable = 0;
  /// An index of `Body::locations`, or -1.
  int location = -1;
  int line = 0;
};

struct Body {
  std::vector<Statement> statements;
  std::vector<Variable> variables;
  std::vector<Location> locations;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  /// From `.maxntid` and `.reqntid`; 0 without them.
  uint64_t most_threads = 0;
  uint64_t required_threads = 0;
  /// With its braces. Empty if the function is only declared.
  std::string_view body;
  int body_line = 0;
};

struct Module {
  std::vector<Variable> variables;
  std::map<std::string_view, Function> functions;
  std::map<int, std::string> files;
};

inline constexpr int max_nesting = 64;
inline constexpr uint64_t max_elements = uint64_t{1} << 32;

/// Bodies are only delimited, since a file may hold a thousand kernels of which one runs.
/// Both throw Error.
Module read_module(std::string_view text);
Body read_body(const Function& function);

}  // namespace sf::simt::ptx
