// Faults of every kind, for the tests of the runner. They need no LibTorch.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include <shapefuzz/checks.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/property.h>

namespace planted {

struct Rows {
  sf::Array x;
  int64_t rows() const { return x.size(0); }
  int64_t length() const { return x.size(1); }
};

void describe(const Rows& input, sf::Description& description) {
  description.array("x", input.x, "B L");
}

namespace {

Rows draw_rows(sf::Source& src) {
  const int64_t rows = src.dim("B", 1, 4096);
  const int64_t length = src.dim("L", 1, 4096);
  return {src.array("x", sf::f32, {rows, length})};
}

template <class Check>
sf::Property on_rows(const char* name, Check check) {
  return sf::property(name, draw_rows, check);
}

/// Keeps the compiler from removing a fault.
void use(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

/// A fuzzer keeps a case for each loop and for each of eight ranges of its count.
void survive(const Rows& input) {
  if (input.rows() % 3 == 0) {
    for (int64_t step = 0; step < input.length(); ++step) use(&input);
  } else if (input.rows() % 3 == 1) {
    for (int64_t step = 0; step < input.length(); ++step) use(&step);
  } else {
    for (int64_t step = 0; step < input.length(); ++step) use(nullptr);
  }
}

void segfault(const Rows& input) {
  if (input.length() > 4) std::raise(SIGSEGV);
}

void abort_loudly(const Rows& input) {
  if (input.rows() < 2 || input.length() < 3) return;
  std::fputs("giving up\n", stderr);
  std::abort();
}

void hang(const Rows& input) {
  while (input.length() > 6) pause();
}

void eat_memory(const Rows& input) {
  std::vector<std::string> hoard;
  while (input.rows() > 2) use(hoard.emplace_back(size_t{16} << 20, 'x').data());
}

void exit_quietly(const Rows& input) {
  if (input.rows() > 3) std::exit(0);
}

/// Rounds the length up to a pair of elements.
void write_past_array(const Rows& input) {
  if (input.length() > 2 && input.length() % 2 == 1) {
    std::memset(input.x.data(), 0, (input.x.numel() + 1) * sizeof(float));
  }
}

/// Reads a whole block of eight from a buffer that has no room for its tail.
void read_past_buffer(const Rows& input) {
  if (input.length() <= 8) return;
  const std::vector<float> row(input.length());
  const volatile float* values = row.data();
  for (int64_t i = 0; i < (input.length() + 7) / 8 * 8; ++i) std::ignore = +values[i];
}

void overflow_an_index(const Rows& input) {
  volatile int index = std::numeric_limits<int>::max() - 5;
  index = index + static_cast<int>(input.length());
}

void two_faults_one_label(const Rows& input) {
  if (input.rows() == 3 || input.length() % 32 == 17) sf::fail("total", "wrong");
}

void one_fault(const Rows& input) {
  if (input.length() > 5) sf::fail("total", "wrong for length " + std::to_string(input.length()));
}

void two_exceptions(const Rows& input) {
  if (input.length() > 9) throw std::runtime_error("too long: " + std::to_string(input.length()));
  if (input.length() > 2) throw std::runtime_error("bad shape " + sf::to_string(input.x.shape()));
}

void long_message(const Rows& input) {
  if (input.length() > 4)
    throw std::runtime_error(std::to_string(input.length()) + " " + std::string(5000, 'x'));
}

void hang_beside_a_fault(const Rows& input) {
  while (input.rows() == 2) pause();
  std::printf("checking %d rows\n", static_cast<int>(input.rows()));
  if (input.rows() >= 100) sf::fail("total", "wrong");
}

void after_other_cases(const Rows& /*input*/) {
  static int calls = 0;
  if (++calls > 10) sf::fail("state", "worn out");
}

void rude_message(const Rows& input) {
  using std::string_literals::operator""s;
  if (input.length() > 4) sf::fail("<b>", "]]></failure><script>\n```\n\x1b[2J\0\xff\xc2\x9b"s);
}

void slow_to_fail(const Rows& input) {
  if (input.length() <= 5) return;
  usleep(100'000);
  sf::fail("total", "wrong");
}

sf::Contract deadly() {
  return {{on_rows("abort", abort_loudly), on_rows("exit", exit_quietly),
           on_rows("guard", write_past_array), on_rows("hang", hang), on_rows("memory", eat_memory),
           on_rows("segfault", segfault), on_rows("survivor", survive)}};
}

sf::Contract broken_generators() {
  const auto nothing = [](int64_t) {};
  const auto discard = [](sf::Source&) -> int64_t {
    sf::assume(false);
    return 0;
  };
  const auto crash = [](sf::Source& src) -> int64_t {
    return src.flag("crash") ? std::raise(SIGSEGV) : 0;
  };
  const auto empty_range = [](sf::Source& src) { return src.dim("n", 2, 1); };
  return {{sf::property("crashes", crash, nothing), sf::property("discards", discard, nothing),
           sf::property("empty_range", empty_range, nothing)}};
}

sf::Contract only_nan() {
  const auto call = [](const sf::detail::Call&) {
    return sf::detail::Returned{{sf::Array::from_reals(sf::f32, {}, std::vector<double>{NAN})}};
  };
  sf::Property property = sf::detail::given("x: f32[N]", {.call = call}, {sf::repeatable()});
  property.id = "nan";
  return {{property}};
}

SHAPEFUZZ_TARGET("planted/deadly", deadly());
SHAPEFUZZ_TARGET("planted/generator", broken_generators());
SHAPEFUZZ_TARGET("planted/unsafe", {{on_rows("heap_overflow", read_past_buffer),
                                     on_rows("int_overflow", overflow_an_index)}});
SHAPEFUZZ_TARGET("planted/wrong",
                 {{on_rows("one", one_fault), on_rows("two", two_faults_one_label),
                   on_rows("exceptions", two_exceptions), on_rows("verbose", long_message)}});
SHAPEFUZZ_TARGET("planted/slow",
                 {{on_rows("mixed", hang_beside_a_fault), on_rows("to_shrink", slow_to_fail)}});
SHAPEFUZZ_TARGET("planted/idle", only_nan());
SHAPEFUZZ_TARGET("planted/rude", {{on_rows("message", rude_message)}});
SHAPEFUZZ_TARGET("planted/flaky", {{on_rows("state", after_other_cases)}});

}  // namespace
}  // namespace planted
