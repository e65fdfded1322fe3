// The runner's handling of a device, with a fake one that a fault breaks for good, as CUDA's does.
#include <gtest/gtest.h>

#include <thread>

#include "fuzz/property/backend.h"
#include "fuzz/search/search.h"

namespace sf::runner {
namespace {

bool device_is_broken = false;
const Shared<std::atomic<int>> contexts;
const Shared<std::array<std::atomic<int>, 3>> workers_on_gpu;

class FakeDevice final : public Backend {
 public:
  void open(const Device& /*device*/, int worker) override {
    ++workers_on_gpu->at(worker % workers_on_gpu->size());
    ++*contexts;
  }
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
                 {{property(
                       "launch", [](Source& src) { return src.dim("L", 1, 4096); }, launch),
                   property("idle", [](Source& src) { return src.flag("any"); }, [](bool) {})}});

Result check(const Settings& settings, bool spares,
             const std::string& property = "fake/kernel/launch") {
  WorkerPool pool(registered_properties(), settings, spares);
  pool.solo().start();
  const Corpus corpus;
  RunHistory history;
  const auto search = random_search({pool, corpus, history}, property);
  search->advance({.cases = 1000});
  return search->result();
}

class OnADevice : public testing::Test {
 protected:
  OnADevice() {
    *contexts = 0;
    for (auto& workers : *workers_on_gpu) workers = 0;
    set_backend(device_);
  }
  ~OnADevice() override { set_backend(usual_); }

 private:
  FakeDevice device_;
  Backend& usual_ = current_backend();
};

TEST_F(OnADevice, ALateErrorIsBlamedOnItsOwnCaseAndShrunkInFreshWorkers) {
  const Result result = check({.device = cuda, .jobs = 2}, /*spares=*/true);

  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(engine::find_dim(result.findings[0].dims, "L"), 5);
  EXPECT_EQ(result.findings[0].rate, 1);
  EXPECT_EQ(result.findings[0].failure.message, "illegal address");
  EXPECT_EQ(result.reason, "stopped early after 20 crashes");
}

TEST_F(OnADevice, SparesAndJobsChangeNoResult) {
  const auto search = [](int workers) {
    const Result result = check({.device = cuda, .jobs = workers}, /*spares=*/workers > 1);
    return std::tuple(result.cases, result.findings.at(0).to_find.calls,
                      result.findings[0].calls_to_shrink);
  };
  EXPECT_EQ(search(1), search(3));
}

TEST_F(OnADevice, WorkersSpreadOverTheGpus) {
  // The sixth is the one for single cases.
  EXPECT_EQ(check({.device = cuda, .jobs = 5}, /*spares=*/false, "fake/kernel/idle").status,
            Status::pass);
  for (const auto& workers : *workers_on_gpu) EXPECT_EQ(workers, 2);
}

TEST_F(OnADevice, ASpareOpensTheDeviceBeforeItIsNeeded) {
  WorkerPool idle({}, {.device = cuda}, /*keeps_spares=*/true);
  idle.solo().start();
  // The test's own timeout ends this wait if no spare ever starts.
  while (*contexts < 3) std::this_thread::yield();
  EXPECT_EQ(*contexts, 3);
}

}  // namespace
}  // namespace sf::runner
