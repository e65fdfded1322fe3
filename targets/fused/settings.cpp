#include "targets/fused/settings.h"

#include <hwy/targets.h>

#include <array>
#include <thread>
#include <vector>

#include <shapefuzz/device.h>

#include "targets/fused/tensors.h"

namespace sf::fused {
namespace {

struct Width {
  std::string_view name;
  /// Highway numbers its instruction sets from the best down. This is the best one allowed.
  int64_t best_target;
};

/// Limits, not demands, so that a case runs on every machine.
constexpr std::array widths = {Width{"widest", 1}, Width{"256", HWY_AVX2}, Width{"128", HWY_SSE4}};

struct Settings {
  size_t width = 0;
  int threads = 1;
  bool always_64_bit = false;
};

/// OpenMP's threads spin between calls, and would starve the other workers.
void run_on_new_threads(int count, const std::function<void(int)>& part) {
  std::vector<std::jthread> threads;
  for (int index = 1; index < count; ++index) threads.emplace_back(std::cref(part), index);
  part(0);
}

void apply(const Settings& settings) {
  static const int64_t supported = hwy::SupportedTargets();
  hwy::SetSupportedTargetsForTest(supported & -widths.at(settings.width).best_target);
  test_switches = {.always_64_bit = settings.always_64_bit};
  // A check may turn to the CPU for one of its calls.
  cpu_queue_override = [settings]() -> kernel::Queue {
    return {.is_cuda = device_name() == "simt",
            .threads = settings.threads,
            .grain = 1,
            .run_parts = run_on_new_threads};
  };
}

class WithSettings final : public detail::Trial {
 public:
  WithSettings(std::unique_ptr<detail::Trial> trial, Settings settings)
      : trial_(std::move(trial)), settings_(settings) {}

  void run() const override {
    apply(settings_);
    trial_->run();
  }

  void show(Description& description) const override {
    trial_->show(description);
    if (settings_.width != 0) {
      description.text("simd", "at most " + std::string(widths.at(settings_.width).name) + " bits");
    }
    if (settings_.threads > 1) description.text("threads", std::to_string(settings_.threads));
    if (settings_.always_64_bit) description.text("indices", "64 bits on CUDA");
  }

 private:
  std::unique_ptr<detail::Trial> trial_;
  Settings settings_;
};

Settings draw_settings(Source& src) {
  const size_t width = src.choice("simd", {widths[0].name, widths[1].name, widths[2].name});
  const auto several = [](Source& count) { return count.integer("", 2, 4); };
  return {width, static_cast<int>(src.option("threads", several).value_or(1)),
          src.flag("always_64_bit")};
}

}  // namespace

Contract with_drawn_settings(Contract contract) {
  for (Property& property : contract.properties) {
    property.generate = [generate =
                             property.generate](Source& src) -> std::unique_ptr<detail::Trial> {
      std::unique_ptr<detail::Trial> trial = generate(src);
      return std::make_unique<WithSettings>(std::move(trial), draw_settings(src));
    };
  }
  return contract;
}

}  // namespace sf::fused
