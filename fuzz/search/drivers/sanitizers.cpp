// How the sanitizers behave in a worker. ASAN_OPTIONS and UBSAN_OPTIONS override the defaults here.
#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include <cstdio>

#include "fuzz/property/trial.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

// Signals are left alone, so that a crash has the same fingerprint with and without sanitizers.
// LibTorch keeps memory to the end by design, which leak detection would report. CUDA maps memory
// into the shadow gap. Freed memory is watched only while it fits a cache: more halves the speed.
extern "C" const char* __asan_default_options() {
  return "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_leaks=0:"
         "allocator_may_return_null=1:quarantine_size_mb=1:malloc_context_size=8:"
         "protect_shadow_gap=0";
}

extern "C" const char* __ubsan_default_options() { return "report_error_type=1"; }

// Shrinking needs only the error's name, and the symbolizer takes far longer than the case.
extern "C" void __asan_on_error() {
  if (sf::runner::wants_full_report()) return;
  std::fprintf(stderr, "\nSUMMARY: AddressSanitizer: %s\n", __asan_get_report_description());
  _exit(1);
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
