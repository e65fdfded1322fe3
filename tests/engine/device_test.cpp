// The runner's handling of a device, with a fake one that a fault breaks for good, as CUDA's does.
#include <gtest/gtest.h>

#include "fuzz/runner/backend.h"
#include "fuzz/runner/supervisor.h"

namespace sf::runner {
namespace {

bool device_is_broken = false;

class FakeDevice final : public Backend {
 public:
  void open(const std::string& /*device*/) override {}
  void after_case() override {
    if (device_is_broken) throw std::domain_error("illegal address");
  }
  std::optional<Thrown> read(const std::exception& error) const override {
    return Thrown{.message = error.what(), .is_refusal = false, .spoils_device = true};
  }
};

/// Like a kernel launch, it returns before its error is known.
void launch(int64_t length) { device_is_broken = device_is_broken || length % 8 == 5; }

SHAPEFUZZ_TARGET("fake/kernel",
                 {{property("launch", [](Source& src) { return src.dim("L", 1, 4096); }, launch)}});

TEST(Device, ALateErrorIsBlamedOnItsOwnCaseAndShrunkInFreshWorkers) {
  static FakeDevice device;
  Backend& usual = current_backend();
  set_backend(device);
  const Result result =
      Supervisor({.device = "cuda", .jobs = 2}).check("fake/kernel/launch", {.cases = 300}, {});
  set_backend(usual);

  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(engine::find_dim(result.findings[0].item.dims, "L"), 5);
  EXPECT_EQ(result.findings[0].rate, 1);
  EXPECT_EQ(result.findings[0].failure.message, "illegal address");
  EXPECT_EQ(result.cases, 300);
}

}  // namespace
}  // namespace sf::runner
