// The CPU's access to an array: one row in each SIMD lane. Items are moved 128 bits at a time and
// transposed in registers, which is faster than gathers and needs no scatter.

template <class T>
using Block = hn::Full128<T>;
template <class T>
constexpr int block_lanes = 16 / sizeof(T);

/// Reads no more than `count` elements, as an item may end its buffer.
template <int count, class T>
HWY_INLINE hn::Vec<Block<T>> load_part(const T* from) {
  if constexpr (count == 3) {
    return hn::InsertLane(load_part<2>(from), 2, from[2]);
  } else {
    return hn::ResizeBitCast(Block<T>(), hn::LoadU(hn::FixedTag<T, count>(), from));
  }
}

template <int count, class T>
HWY_INLINE void store_part(hn::Vec<Block<T>> block, T* to) {
  if constexpr (count == 3) {
    store_part<2>(block, to);
    to[2] = hn::ExtractLane(block, 2);
  } else {
    const hn::FixedTag<T, count> tag;
    hn::StoreU(hn::ResizeBitCast(tag, block), tag, to);
  }
}

/// Each block of the vector comes from the row of the same lane in that block.
template <int count, class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, T* const* rows, int64_t offset) {
  if constexpr (hn::MaxLanes(tag) == block_lanes<T>) {
    return load_part<count>(*rows + offset);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_blocks<count>(half, rows + hn::MaxLanes(half), offset),
                       load_blocks<count>(half, rows, offset));
  }
}

template <int count, class Tag, class T>
HWY_INLINE void store_blocks(hn::Vec<Tag> vector, Tag tag, T* const* rows, int64_t offset) {
  if constexpr (hn::MaxLanes(tag) == block_lanes<T>) {
    store_part<count>(vector, *rows + offset);
  } else {
    const hn::Half<Tag> half;
    store_blocks<count>(hn::LowerHalf(half, vector), half, rows, offset);
    store_blocks<count>(hn::UpperHalf(half, vector), half, rows + hn::MaxLanes(half), offset);
  }
}

template <class T>
using Square = std::array<Pack<T>, block_lanes<T>>;

/// Within each block.
HWY_INLINE Square<double> transposed(const Square<double>& a) {
  const Pack<double>::Tag tag;
  return {hn::InterleaveLower(tag, a[0].raw, a[1].raw),
          hn::InterleaveUpper(tag, a[0].raw, a[1].raw)};
}

HWY_INLINE Square<float> transposed(const Square<float>& a) {
  const Pack<float>::Tag tag;
  const auto low_even = hn::InterleaveLower(tag, a[0].raw, a[2].raw);
  const auto low_odd = hn::InterleaveLower(tag, a[1].raw, a[3].raw);
  const auto high_even = hn::InterleaveUpper(tag, a[0].raw, a[2].raw);
  const auto high_odd = hn::InterleaveUpper(tag, a[1].raw, a[3].raw);
  return {hn::InterleaveLower(tag, low_even, low_odd), hn::InterleaveUpper(tag, low_even, low_odd),
          hn::InterleaveLower(tag, high_even, high_odd),
          hn::InterleaveUpper(tag, high_even, high_odd)};
}

template <class T>
class PackedRows {
 public:
  /// Lanes beyond the last row repeat it. They store what it stores, so a tail needs no masks.
  PackedRows(const ItemArray& array, int64_t first_row, int64_t last_row) : array_(array) {
    for (int64_t lane = 0; lane < lanes; ++lane) {
      rows_[lane] =
          static_cast<T*>(array.data) + (std::min(first_row + lane, last_row) * array.row_stride);
    }
    const bool has_next_pack = first_row + (2 * lanes) - 1 <= last_row;
    if (has_next_pack && array.row_stride == array.items * array.item_stride &&
        array.has_dense_items()) {
      next_pack_ = rows_[0] + (lanes * array.row_stride);
    }
  }

  template <size_t count>
  HWY_INLINE void read(int32_t item, int first, std::array<Pack<T>, count>& values) const {
    const int64_t offset = item * array_.item_stride;
    if (HWY_LIKELY(array_.has_dense_items())) {
      prefetch<count>(offset);
      return read_dense<count>(offset + first, values.data());
    }
    std::array<T, count * lanes> gathered;
    gather(offset, first, count, gathered.data());
    HWY_UNROLL(9)
    for (size_t value = 0; value < count; ++value) values[value] = load(&gathered[value * lanes]);
  }

  /// Outputs have dense items.
  template <size_t count>
  HWY_INLINE void write(int32_t item, int first, const std::array<Pack<T>, count>& values) const {
    const int64_t offset = item * array_.item_stride;
    prefetch<count>(offset);
    write_dense<count>(offset + first, values.data());
  }

 private:
  static constexpr int64_t lanes = Pack<T>::lanes;
  static constexpr int side = block_lanes<T>;
  static constexpr int cache_line = 64 / sizeof(T);

  /// A pack hops about its rows in a way that the processor cannot foresee. So each item fetches
  /// its own share of the next pack's memory.
  template <int count>
  HWY_INLINE void prefetch(int64_t offset) const {
    if (next_pack_ == nullptr) return;
    HWY_UNROLL(9)
    for (int value = 0; value < count * lanes; value += cache_line) {
      hwy::Prefetch(next_pack_ + (offset * lanes) + value);
    }
  }

  template <int count>
  HWY_INLINE void read_dense(int64_t offset, Pack<T>* values) const {
    constexpr int now = std::min(count, side);
    Square<T> square;
    HWY_UNROLL(4)
    for (int lane = 0; lane < side; ++lane) {
      square[lane] = load_blocks<now>(typename Pack<T>::Tag(), &rows_[lane], offset);
    }
    square = transposed(square);
    HWY_UNROLL(4)
    for (int value = 0; value < now; ++value) values[value] = square[value];
    if constexpr (count > now) read_dense<count - now>(offset + now, values + now);
  }

  template <int count>
  HWY_INLINE void write_dense(int64_t offset, const Pack<T>* values) const {
    constexpr int now = std::min(count, side);
    Square<T> square;
    HWY_UNROLL(4)
    for (int value = 0; value < side; ++value) square[value] = values[std::min(value, now - 1)];
    square = transposed(square);
    HWY_UNROLL(4)
    for (int lane = 0; lane < side; ++lane) {
      store_blocks<now>(square[lane].raw, typename Pack<T>::Tag(), &rows_[lane], offset);
    }
    if constexpr (count > now) write_dense<count - now>(offset + now, values + now);
  }

  HWY_NOINLINE void gather(int64_t offset, int first, int count, T* to) const {
    for (int value = first; value < first + count; ++value) {
      const int64_t place = offset + array_.offset_of(value);
      for (const T* row : rows_) *to++ = row[place];
    }
  }

  ItemArray array_;
  std::array<T*, lanes> rows_;
  /// Null unless a whole pack follows, in one stretch of memory.
  const T* next_pack_ = nullptr;
};
