// Each mask becomes labels a short run at a time, so the two types need no code for each pair.
#include <algorithm>
#include <atomic>
#include <span>
#include <vector>

#include "targets/kernel/threads.h"
#include "targets/segmentation/kernel/job.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/segmentation/kernel/cpu.cpp"
#include <hwy/foreach_target.h>
#include "targets/segmentation/kernel/argmax-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace sf::kernel::HWY_NAMESPACE {
namespace {

using Reader = void (*)(const MaskSource& source, int64_t offset, int64_t count, int32_t* to);

/// Inlined, so that the compiler vectorises it for a stride of 1.
template <class Element>
HWY_INLINE void read_labels(const MaskSource& source, const Element* from, int64_t stride,
                            int64_t count, int32_t* HWY_RESTRICT to) {
  if (source.rule != MaskSource::Rule::one_hot) {
    for (int64_t pixel = 0; pixel < count; ++pixel) {
      to[pixel] = label_of(from[pixel * stride], source);
    }
    return;
  }
  std::fill_n(to, count, unlit_label);
  for (int32_t channel = 0; channel < source.labels; ++channel) {
    const Element* plane = from + (channel * source.class_stride);
    for (int64_t pixel = 0; pixel < count; ++pixel) {
      to[pixel] = after_channel(to[pixel], channel, plane[pixel * stride]);
    }
  }
}

template <class Element>
void read_run(const MaskSource& source, int64_t offset, int64_t count, int32_t* HWY_RESTRICT to) {
  const Element* from = static_cast<const Element*>(source.data) + offset;
  if constexpr (!std::is_integral_v<Element>) {
    if (source.rule == MaskSource::Rule::argmax) return argmax_run(source, from, count, to);
  }
  if (source.pixel_stride == 1) return read_labels(source, from, 1, count, to);
  read_labels(source, from, source.pixel_stride, count, to);
}

Reader reader_for(Type type) {
  const auto reader = [](auto element) -> Reader { return read_run<decltype(element)>; };
  return is_floating(type) ? with_floating<hwy::float16_t, hwy::bfloat16_t>(type, reader)
                           : with_integer(type, reader);
}

bool is_interleaved(const MaskSource& source) {
  return source.rule == MaskSource::Rule::argmax && source.class_stride == 1;
}

/// Counting reads no mask. After a short run it ends before the argmax's prefetches have all
/// arrived, so memory never idles.
int64_t run_length(const MaskSource& pred) {
  if (!prefetches_to_first_cache || !is_interleaved(pred)) return run_pixels;
  constexpr int64_t step = 64;
  const int64_t pixels = interleaved_lead_bytes / (pred.labels * size_of(pred.type));
  return std::min(step + (pixels / step * step), run_pixels);
}

/// The pixels that are counted between two prefetches of a mask.
constexpr int64_t counted_together = 8;

/// The next run of a mask. Counting reads no mask, and would leave memory idle.
struct Upcoming {
  const char* data;
  int64_t offset;
  int64_t stride;

  Upcoming(const MaskSource& source, int64_t first)
      : data(static_cast<const char*>(source.data)),
        offset(first * size_of(source.type)),
        stride(source.pixel_stride * size_of(source.type)) {
    if (!is_interleaved(source)) return;
    // There is no time to fetch all the scores: it goes on, line by line, where the argmax stopped.
    offset += interleaved_lead_bytes;
    stride = std::min<int64_t>(stride, 64 / counted_together);
  }

  HWY_INLINE void fetch(int64_t pixel) const { prefetch(data, offset + (pixel * stride)); }
};

/// Counts pixels of one matrix: in `scratch` if that repays clearing it, else in the output.
class Histogram {
 public:
  Histogram(const ConfusionJob& job, int64_t matrix, int64_t pixels, std::span<int64_t> scratch)
      : job_(job), matrix_(matrix), size_(job.cells + ignored_cell + 1) {
    const int64_t room = std::min(std::ssize(scratch), pixels);
    if (size_ > room) return;
    copy_stride_ = size_ * copies <= room ? size_ : 0;
    counts_ = scratch.first(size_ + ((copies - 1) * copy_stride_));
    std::ranges::fill(counts_, 0);
  }

  /// The scratch that one thread can use. Up to 256 classes get any.
  static int64_t room_for(const ConfusionJob& job) {
    constexpr int64_t most = (256 * 256) + ignored_cell + 1;
    const int64_t size = job.cells + ignored_cell + 1;
    return size > most ? 0 : std::min({copies * size, most, job.pixels_per_matrix()});
  }

  /// Inlined, it would run out of registers.
  HWY_NOINLINE void add(const int32_t* cells, int64_t count, Upcoming pred, Upcoming target) const {
    if (counts_.empty()) return add_to_output(cells, count);
    int64_t* const counts = counts_.data();
    const int64_t stride = copy_stride_;
    constexpr int64_t batch = counted_together;
    int64_t pixel = 0;
    for (; pixel + batch <= count; pixel += batch) {
      pred.fetch(pixel);
      target.fetch(pixel);
      // All are loaded first, since a load may have to wait for the addresses of earlier stores.
      uint32_t own[batch];
      HWY_UNROLL(8)
      for (int64_t slot = 0; slot < batch; ++slot) own[slot] = cells[pixel + slot];
      HWY_UNROLL(8)
      for (int64_t slot = 0; slot < batch; ++slot) ++counts[(slot % copies * stride) + own[slot]];
    }
    for (; pixel < count; ++pixel) ++counts[cells[pixel]];
  }

  void flush() const {
    if (counts_.empty()) return;
    for (int32_t cell = 0; cell < size_; ++cell) {
      int64_t total = 0;
      for (size_t index = cell; index < counts_.size(); index += size_) total += counts_[index];
      if (total != 0) add_to_output(cell, total);
    }
  }

 private:
  /// Neighbours mostly share a cell, and with one copy each would wait for the one before.
  static constexpr int64_t copies = 4;

  void add_to_output(int32_t cell, int64_t pixels) const {
    if (cell == job_.cells + ignored_cell) return;
    std::atomic_ref(*count_of(job_, matrix_, cell)).fetch_add(pixels, std::memory_order_relaxed);
  }

  void add_to_output(const int32_t* cells, int64_t count) const {
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
      while (end < count && cells[end] == cells[begin]) ++end;
      add_to_output(cells[begin], end - begin);
    }
  }

  const ConfusionJob& job_;
  int64_t matrix_;
  int64_t size_;
  int64_t copy_stride_ = 0;
  std::span<int64_t> counts_;
};

void count_pixels(const ConfusionJob& job, int64_t begin, int64_t end, const Histogram& histogram) {
  const Reader read_pred = reader_for(job.pred.type);
  const Reader read_target = reader_for(job.target.type);
  const int32_t labels = job.pred.labels;
  alignas(64) int32_t guesses[run_pixels];
  alignas(64) int32_t cells[run_pixels];
  const int64_t run = run_length(job.pred);
  // A few pixels on their own would be gathered.
  const int64_t longest_last_run = std::min(2 * run, run_pixels);
  while (begin < end) {
    const int64_t column = begin % job.row_length;
    const int64_t row_end = std::min(begin - column + job.row_length, end);
    auto offsets = job.offsets_of(begin / job.row_length, column);
    while (begin < row_end) {
      const int64_t count = row_end - begin <= longest_last_run ? row_end - begin : run;
      read_pred(job.pred, offsets.pred, count, guesses);
      read_target(job.target, offsets.target, count, cells);
      for (int64_t pixel = 0; pixel < count; ++pixel) {
        cells[pixel] = cell_of(cells[pixel], guesses[pixel], labels);
      }
      offsets.pred += count * job.pred.pixel_stride;
      offsets.target += count * job.target.pixel_stride;
      histogram.add(cells, count, {job.pred, offsets.pred}, {job.target, offsets.target});
      begin += count;
    }
  }
}

void count_part(const ConfusionJob& job, const Part& part, std::span<int64_t> scratch) {
  const int64_t pixels = job.pixels_per_matrix();
  for (int64_t matrix = part.begin / pixels; matrix * pixels < part.end; ++matrix) {
    const int64_t begin = std::max(part.begin, matrix * pixels);
    const int64_t end = std::min(part.end, (matrix + 1) * pixels);
    const Histogram histogram(job, matrix, end - begin, scratch);
    count_pixels(job, begin, end, histogram);
    histogram.flush();
  }
}

}  // namespace
}  // namespace sf::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sf::kernel {

HWY_EXPORT(count_part);

void add_confusion_on_cpu(const ConfusionJob& job, const Queue& queue) {
  const auto bytes_of = [](const MaskSource& source) {
    using enum MaskSource::Rule;
    return size_of(source.type) *
           (source.rule == argmax || source.rule == one_hot ? source.labels : 1);
  };
  const int64_t pixels = job.matrices * job.pixels_per_matrix();
  const int64_t cost = bytes_of(job.pred) + bytes_of(job.target);
  const int64_t room = HWY_STATIC_DISPATCH(Histogram)::room_for(job);
  // Keeps each thread off the cache lines of the next.
  constexpr int64_t gap = 16;
  std::vector<int64_t> scratch(count_parts(queue, pixels, cost) * (room + gap));
  for_each_part(queue, pixels, cost, [&](const Part& part) {
    HWY_DYNAMIC_DISPATCH(count_part)(job, part,
                                     std::span(scratch).subspan(part.index * (room + gap), room));
  });
}

}  // namespace sf::kernel
#endif
