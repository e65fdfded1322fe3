// On the CPU a kernel needs no memory but its output and a small descriptor for each tensor.
#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <functional>
#include <numeric>

#include <shapefuzz/kernel/confusion.h>
#include <shapefuzz/kernel/kinematics.h>
#include <shapefuzz/kernel/pad.h>
#include <shapefuzz/kernel/step.h>

namespace sf::kernel {
namespace {

/// What malloc has handed out.
int64_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
}
int64_t peak = 0;

void* allocate(size_t size, size_t alignment) {
  void* memory = std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
  if (memory == nullptr) throw std::bad_alloc();
  peak = std::max(peak, heap_in_use());
  return memory;
}

int64_t extra_bytes(const std::function<void()>& call) {
  const int64_t before = peak = heap_in_use();
  call();
  return peak - before;
}

/// Contiguous zeros, which last as long as this does.
class Arena {
 public:
  View zeros(Type type, const std::vector<int64_t>& shape) {
    const std::vector<int64_t>& sizes = lists_.emplace_back(shape);
    std::vector<int64_t>& strides = lists_.emplace_back(shape.size());
    std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), int64_t{1},
                        std::multiplies());
    return {lists_.emplace_back((product(sizes) * size_of(type) / 8) + 1).data(), type, sizes,
            strides};
  }

 private:
  std::deque<std::vector<int64_t>> lists_;
};

int64_t extra_for_pad(int64_t tensors, int64_t size) {
  Arena arena;
  std::vector<std::optional<View>> samples;
  while (std::ssize(samples) < tensors) samples.emplace_back(arena.zeros(Type::f32, {size}));
  const Padded<View> outputs{arena.zeros(Type::f32, {tensors, size}),
                             arena.zeros(Type::i64, {tensors}),
                             arena.zeros(Type::boolean, {tensors, size})};
  const float pad_value = 0;
  return extra_bytes([&] { pad(samples, &pad_value, {}, outputs, {}); });
}

int64_t extra_for_confusion(int64_t /*tensors*/, int64_t size) {
  Arena arena;
  const View logits = arena.zeros(Type::f32, {2, 19, 3, size});
  const View labels = arena.zeros(Type::i64, {2, 3, size});
  const ConfusionCounts<View> counts{arena.zeros(Type::i64, {19, 19}), arena.zeros(Type::i64, {2})};
  const ConfusionOptions options{.classes = 19, .pred = {MaskForm::logits, ChannelAxis::first}};
  return extra_bytes([&] { add_confusion(logits, labels, options, counts, {}); });
}

int64_t extra_for_ik(int64_t /*tensors*/, int64_t batch) {
  Arena arena;
  const std::vector<int64_t> parents = {-1, 0, 1, 1};
  const View points = arena.zeros(Type::f32, {batch, 4, 3});
  const View twist = arena.zeros(Type::f32, {batch, 4, 2});
  const View leaves = arena.zeros(Type::f32, {batch, 2, 3, 3});
  const View rotations = arena.zeros(Type::f32, {batch, 4, 3, 3});
  return extra_bytes([&] { ik(parents, points, points, twist, leaves, rotations, {}); });
}

int64_t extra_for_adam(int64_t tensors, int64_t size) {
  Arena arena;
  const auto make = [&] { return arena.zeros(Type::f32, {size}); };
  std::vector<AdamSlot<View>> slots;
  while (std::ssize(slots) < tensors) slots.push_back({make(), make(), make(), make()});
  return extra_bytes(
      [&] { adam_step(tensors, [&](int64_t index) { return slots[index]; }, {}, {}); });
}

TEST(Memory, TheMeasureSeesWhatACallAllocates) {
  EXPECT_GE(extra_bytes([] { Arena().zeros(Type::u8, {1 << 20}); }), 1 << 20);
}

TEST(Memory, DoesNotGrowWithTheElements) {
  for (const auto extra : {extra_for_pad, extra_for_confusion, extra_for_ik, extra_for_adam}) {
    EXPECT_LT(extra(4, 100'000), 64 << 10);
  }
}

TEST(Memory, IsASmallDescriptorForEachTensor) {
  EXPECT_LT(extra_for_pad(10'000, 10), 10'000 * 128);
  // Each slot is four tensors.
  EXPECT_LT(extra_for_adam(10'000, 10), 40'000 * 128);
}

}  // namespace
}  // namespace sf::kernel

void* operator new(size_t size) { return sf::kernel::allocate(size, 16); }
void* operator new(size_t size, std::align_val_t alignment) {
  return sf::kernel::allocate(size, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
