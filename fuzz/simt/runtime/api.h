// The runtime stands in for libcudart, and for the part of libcuda that torch calls.
//
// Each cuda_*.cpp file has one group of the API, declared afresh so that building needs no CUDA
// headers. streams.h decides when work runs, and bridge.cpp is for python/_shapefuzz_simt.
#pragma once

#include <mutex>
#include <string>

#include "fuzz/simt/machine/launch.h"

#define SHAPEFUZZ_EXPORT extern "C" [[gnu::visibility("default")]]
/// With --default-stream per-thread, a call has this ending. It gets the legacy stream, which waits
/// for more.
#define SHAPEFUZZ_ALIAS(name, ending) \
  asm(".globl " #name #ending "\n.type " #name #ending ",%function\n.set " #name #ending "," #name)

namespace sf::simt {

/// cudaError_t, and for the most part CUresult.
enum Error : int {  // NOLINT(performance-enum-size)
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_symbol = 13,
  invalid_device = 101,
  invalid_handle = 400,
  not_found = 500,
  launch_failure = 719,
  not_supported = 801,
};

struct Device {
  std::recursive_mutex mutex;
  Error last_error = success;
  /// In a case the first fault stands. Outside, the latest does until a call has returned it, or
  /// the test that caused it has ended.
  std::optional<Fault> fault;
  std::string faulty_test;
  bool runs_cases = false;
  bool is_sampled = false;
  int64_t launches = 0;
  std::string cut_short;
  /// By cudaHostRegister.
  int registered_ranges = 0;
  /// The latest fault's.
  std::string message;
};

/// Never destroyed, since other libraries call it as the process exits.
Device& device();

// log.cpp

/// False if there is no such file.
bool log_entry(std::string_view kind, std::string_view text);
/// pytest's, or "".
std::string current_test();

// device.cpp

void record(Fault fault, std::string test = current_test());
/// That of the standing fault, if any.
Error fault_status();
/// Records it, and gives the error for it.
Error lacks(std::string_view what);

bool has_processor();

/// The body of an API function: under the lock, with a Fault recorded, and the last error set.
template <class Body>
Error api(const Body& body) {
  const std::scoped_lock lock(device().mutex);
  Error error = success;
  try {
    // Not later: all of the machine is built for it.
    if (!has_processor()) throw Fault{cause::unsupported, "simt needs a processor with AVX2"};
    error = body();
  } catch (Fault& fault) {
    const std::string_view cause = fault.cause;
    record(std::move(fault));
    error = fault_status();
    if (cause == cause::invalid_launch) error = invalid_configuration;
    if (cause == cause::invalid_free || cause == cause::out_of_bounds) error = invalid_value;
  }
  if (error != success) device().last_error = error;
  return error;
}

/// For a function that only answers.
template <class Value>
Error give(Value* result, std::type_identity_t<Value> value) {
  if (result == nullptr) return api([] { return invalid_value; });
  *result = value;
  return success;
}

// host_access.cpp

/// Reports the host's touch of device memory, where a GPU would have it crash.
void watch_device_addresses();
void forget_host_accesses();

// coverage.cpp

void note_launch(const Program& program);
/// With SHAPEFUZZ_COVERAGE, adds the lines that ran to that file.
void collect_coverage(void (*add_branch)(uint64_t));
/// Adds all the lines that there are.
void list_lines();

}  // namespace sf::simt
