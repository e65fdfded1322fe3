// One file of PTX, loaded: its variables in device memory, and its kernels once they are asked for.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "fuzz/simt/machine/memory.h"
#include "fuzz/simt/machine/program.h"

namespace sf::simt {

/// All but `syntax` throw Fault, with the cause `unsupported` for bad PTX.
class Module {
 public:
  explicit Module(std::string text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  ~Module();

  const ptx::Module& syntax() const { return syntax_; }
  const Program& kernel(std::string_view symbol);
  /// Of a variable in global or constant memory. Null if there is none of that name.
  Buffer* variable(std::string_view symbol);
  uint64_t address_of_function(std::string_view symbol) const;

 private:
  void initialise(const ptx::Variable& variable, Buffer& buffer);

  std::string text_;
  ptx::Module syntax_;
  std::map<std::string_view, Buffer*> variables_;
  std::map<std::string, std::unique_ptr<Program>, std::less<>> kernels_;
};

/// The bits of a number in the PTX, as a value of `type`.
uint64_t literal_as(const ptx::Operand& number, ptx::Type type);

/// Throws ptx::Error.
Program decode_kernel(Module& module, const ptx::Function& kernel);

}  // namespace sf::simt
