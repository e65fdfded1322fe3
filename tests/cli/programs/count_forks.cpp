// Preloaded, it adds a byte to the file `forks` for each fork of its process.
#include <pthread.h>

#include <fstream>

namespace {

[[maybe_unused]] const int is_counting =
    pthread_atfork(nullptr, [] { std::ofstream("forks", std::ios::app) << '.'; }, nullptr);

}  // namespace
