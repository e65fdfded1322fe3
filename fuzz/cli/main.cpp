// The `main` of every program of properties. CMake says which parts it has.
#include "fuzz/cli/command.h"

#ifdef SHAPEFUZZ_WITH_ATEN
#include "fuzz/aten/aten_backend.h"
#endif
#ifdef SHAPEFUZZ_WITH_LIBFUZZER
#include "fuzz/search/drivers/libfuzzer.h"
#endif
#ifdef SHAPEFUZZ_WITH_SIMT
#include "fuzz/aten/simt_tensors.h"
#include "fuzz/simt/backend.h"
#endif

#ifdef SHAPEFUZZ_LINKED_CORPUS
// This `main` is compiled once for all users' programs. shapefuzz_add_test writes the definition.
extern const char* const shapefuzz_default_corpus;
#endif

int main(int argc, char** argv) {
  sf::cli::Program program;
#ifdef SHAPEFUZZ_WITH_ATEN
  program.backend = &sf::aten::backend();
#endif
#ifdef SHAPEFUZZ_WITH_LIBFUZZER
  program.settings.fuzzer = &sf::drivers::libfuzzer();
#endif
#ifdef SHAPEFUZZ_WITH_SIMT
#ifdef SHAPEFUZZ_WITH_ATEN
  sf::aten::keep_tensors_in_simt_memory();
#endif
  program.backend = &sf::simt::backend(program.backend);
  program.has_simt = true;
#endif
#ifdef SHAPEFUZZ_CORPUS
  program.corpus = {SHAPEFUZZ_CORPUS};
#endif
#ifdef SHAPEFUZZ_LINKED_CORPUS
  program.corpus = {shapefuzz_default_corpus};
#endif
#ifdef SHAPEFUZZ_INSTALLED_CORPUS
  // An installed program has its corpus with it, wherever the two are moved.
  std::error_code error;
  const std::filesystem::path installed = std::filesystem::canonical(
      sf::cli::sibling_program("").replace_filename(SHAPEFUZZ_INSTALLED_CORPUS), error);
  if (!error) program.corpus = {installed};
#endif
#ifdef SHAPEFUZZ_SIMT_PATTERN
  program.simt_pattern = SHAPEFUZZ_SIMT_PATTERN;
#endif
#ifdef SHAPEFUZZ_BENCHMARKS
  program.benchmarks = SHAPEFUZZ_BENCHMARKS;
#endif
  return sf::cli::run_command_line({argv, argv + argc}, program);
}
