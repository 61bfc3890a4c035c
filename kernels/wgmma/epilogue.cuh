// The epilogue, which takes a warpgroup's finished sums to C.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/common/precision.cuh"
#include "kernels/common/terms.cuh"
#include "kernels/pack/realign.cuh"
#include "kernels/wgmma/block.cuh"

namespace gemmsweep::kernels::wgmma {

// A tf32 A that is not k-major is loaded by the threads, in an order of our own.
template <class T>
__device__ bool rows_through_registers(const Params& params) {
  return std::is_same_v<T, float> && !params.panel_a.k_major;
}

// Thread t of warp w holds, for every eight columns, rows 16w + t/4 and that plus 8, each in
// columns 2(t%4) and the next.
struct FragmentPattern {
  static constexpr bool kTransposed = false;
  static constexpr int kRows = 2;
  static constexpr int row(int sum) { return sum / 2 % 2; }
  static constexpr int col(int sum) { return (sum / 4 * 8) + (sum % 2); }
  static constexpr int cols_to_next(int sum) { return sum % 2 == 0 ? 1 : 7; }
};

struct TransposedPattern : FragmentPattern {
  static constexpr bool kTransposed = true;
};

template <Kind kKind>
using PatternOf =
    std::conditional_t<kKind == Kind::block_scaled, TransposedPattern, FragmentPattern>;

// Where in C a thread's sums belong.
struct SumPlaces {
  int first_row, second_row, first_col;

  __device__ SumPlaces(const Origin& origin, bool through_registers)
      : first_row(origin.row + (through_registers ? register_row(warpgroup_warp(), lane_index())
                                                  : (warpgroup_warp() * 16) + (lane_index() / 4))),
        second_row(through_registers ? 1 : 8),
        first_col(origin.col + (lane_index() % 4 * 2)) {}

  [[nodiscard]] __device__ int row(int sum) const {
    return first_row + (FragmentPattern::row(sum) * second_row);
  }
  [[nodiscard]] __device__ int col(int sum) const { return first_col + FragmentPattern::col(sum); }

  [[nodiscard]] __device__ Corner corner(const Params& params, const Origin& origin) const {
    return {first_row, first_col, origin.batch, params.c.m - first_row, origin.end_col - first_col,
            second_row};
  }
};

// A thread's loads of the addend come a few at a time, and only the first should wait for memory.
template <int kWidth>
__device__ void prefetch_addend(const Params& params, const Origin& origin) {
  const Terms& terms = params.terms;
  const int last_row = min(params.c.m - origin.row, kConsumerRows) - 1;
  const int cols = last_row < 0 ? 0 : min(origin.end_col - origin.col, kWidth);
  const int bytes = bytes_of(terms.type);
#pragma unroll 1
  for (int col = warpgroup_thread(); col < cols; col += kWarpgroupThreads) {
    const Corner at{origin.row, origin.col + col, origin.batch, 0, 0};
    const char* first =
        static_cast<const char*>(terms.addend) + (at.offset(terms.ld, terms.batch_stride) * bytes);
    ptx::prefetch_to_l2(first);
    ptx::prefetch_to_l2(first + (last_row * bytes));
  }
}

template <class T, int kCount>
__device__ void apply_output_op(const Params& params, float (&sums)[kCount], const Origin& origin) {
  const SumPlaces places(origin, rows_through_registers<T>(params));
  bool doubted = false;
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    sums[i] = params.output_op.apply<kIsSplit<T>>(
        sums[i], places.row(i), std::int64_t{places.first_col} + FragmentPattern::col(i),
        origin.batch, doubted);
    // Or all the scales are loaded first, and take more registers than there are.
    if (kIsSplit<T> && i % 32 == 31) doubted = __any_sync(~0U, doubted) != 0;
  }
  params.output_op.report(doubted);
}

template <class T>
__device__ std::uint32_t pack(float low, float high) {
  std::uint32_t pair = 0;
  if constexpr (std::is_same_v<T, __half>) {  // NOLINT(bugprone-branch-clone)
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

// Eight lanes already hold a whole sector of a float column, so these are stored at once.
template <class Pattern, int kCount>
__device__ void store_floats(const Params& params, const float (&sums)[kCount],
                             const Origin& origin, bool through_registers) {
  const Output& c = params.c;
  store_sums<float, Pattern>({static_cast<float*>(c.data), c.ld, c.batch_stride,
                              SumPlaces(origin, through_registers).corner(params, origin)},
                             sums);
}

// When a tile ends, 16-bit results are only rounded and set aside: the first 128 columns in shared
// memory, the others in half as many registers. They leave while the tensor cores are busy with the
// next tile, a piece for each of its first k-blocks.
//
// The buffer's lines are runs of 64 rows of C. A transposed tile fills 64 of them with each 64 of
// its own columns.
template <class Usual, int kWidth, Kind kKind>
class Epilogue {
  static constexpr bool kTransposed = PatternOf<kKind>::kTransposed;
  static constexpr int kIdle = -1;
  static constexpr int kStoreBytes = kStoreColumns * kLineBytes;
  static constexpr int kStoreSums = kStoreColumns / 2;  // in each thread
  static constexpr int kStores = kWidth / kStoreColumns;
  static constexpr int kEarlyStores = std::min(kWidth, kOutputColumns) / kStoreColumns;

 public:
  __device__ Epilogue(const Params& params, ptx::Shared base, int consumer)
      : params_(params),
        consumer_(consumer),
        buffer_(base + SharedLayout::kOutputs + (consumer * kOutputBytes)) {}

  // Requires that the last tile has been flushed.
  template <class Out = Usual>
  __device__ void accept(const float (&sums)[kWidth / 2], const Origin& origin) {
    if constexpr (std::is_same_v<Out, float>) {
      store_floats<PatternOf<kKind>>(params_, sums, origin, false);
    } else {
      set_aside<Out>(sums, origin);
    }
  }

  // Does a little of what is left, if anything is; then the buffer is free for the next tile.
  __device__ bool step() {
    if (sent_ == kIdle) return false;
    if (sent_ < kWidth) {
      send(params_.c.by_tma ? 64 : 32);
    } else {
      await_free_buffer();
      sent_ = kIdle;
    }
    return true;
  }

  __device__ void flush() {
    if (sent_ == kIdle) return;
#pragma unroll 1
    while (sent_ < kWidth) send(kTransposed ? kConsumerRows : kOutputColumns);
    await_free_buffer();
    sent_ = kIdle;
  }

 private:
  template <class Out>
  __device__ void set_aside(const float (&sums)[kWidth / 2], const Origin& origin) {
#pragma unroll
    for (int store = 0; store < kStores; ++store) {
      const float* s = &sums[store * kStoreSums];
      const uint4 matrices{pack<Out>(s[0], s[1]), pack<Out>(s[2], s[3]), pack<Out>(s[4], s[5]),
                           pack<Out>(s[6], s[7])};
      if (store < kEarlyStores) {
        buffer_matrices(store, matrices);
      } else {
        late_[store - kEarlyStores] = matrices;
      }
    }
    origin_ = origin;
    sent_ = 0;
  }

  __device__ void buffer_matrices(int store, const uint4& matrices) const {
    if constexpr (kTransposed) {
      ptx::store_matrices(buffer_ + matrix_row(warpgroup_warp(), lane_index(), store), matrices);
    } else {
      ptx::store_transposed(
          buffer_ + (store * kStoreBytes) + matrix_column(warpgroup_warp(), lane_index()),
          matrices);
    }
  }

  __device__ void await_free_buffer() const {
    ptx::await_store_reads();
    ptx::warpgroup_sync(1 + consumer_);
  }

  __device__ void send(int most_cols) {
    if (kStores > kEarlyStores && sent_ == kOutputColumns) {
      await_free_buffer();
#pragma unroll
      for (int i = 0; i < kStores - kEarlyStores; ++i) buffer_matrices(i, late_[i]);
    }
    const int buffered = sent_ & (kOutputColumns - 1);
    if (buffered == 0) {
      if (params_.c.by_tma) ptx::fence_shared_for_async();
      ptx::warpgroup_sync(1 + consumer_);
    }
    const ptx::Shared piece = buffer_ + (buffered * kLineBytes);
    const Output& c = params_.c;
    const int row = kTransposed ? origin_.col + sent_ : origin_.row;
    const int first_col = kTransposed ? origin_.row : origin_.col + sent_;
    const int end_col = kKind == Kind::fused ? origin_.end_col : (kTransposed ? c.m : c.n);
    const int width = min(min(most_cols, kOutputColumns - buffered), kWidth - sent_);
    const int cols = min(end_col - first_col, width);
    // TMA stops at the edge of C, but not at the end of a group.
    if (c.by_tma && (kKind != Kind::fused || cols % kStoreColumns == 0 || end_col == c.n)) {
      copy_out(piece, row, first_col, cols);
    } else {
      const int rows = min((kTransposed ? c.n : c.m) - row, kConsumerRows);
      realign_out(piece, row, rows, first_col, cols);
    }
    sent_ += width;
  }

  // The warps take turns at sending 16 columns.
  __device__ void copy_out(ptx::Shared piece, int row, int first_col, int cols) const {
    if (!ptx::elect_one()) return;
#pragma unroll
    for (int wave = 0; wave < ceil_div(kEarlyStores, kWarpgroupWarps); ++wave) {
      const int col = ((wave * kWarpgroupWarps) + warp_) * kStoreColumns;
      if (col < cols)
        ptx::store_box(params_.map_c, {row, first_col + col, origin_.batch},
                       piece + (col * kLineBytes));
    }
  }

  // Eight threads write a column. Columns 16 apart are misaligned alike.
  __device__ void realign_out(ptx::Shared piece, int first_row, int rows, int first_col,
                              int cols) const {
    const Output& c = params_.c;
    const int slot = warpgroup_thread() % kChunksPerLine;
    const int col = warpgroup_thread() / kChunksPerLine;
    auto* out = static_cast<std::uint16_t*>(c.data) + (origin_.batch * c.batch_stride) +
                ((first_col + col) * c.ld) + first_row;
    const int head = bytes_to_alignment(out) / 2;
    const ColumnShare share = column_share(slot, head, rows);
    const auto at = [&](int row) { return piece + swizzled(col, (row & (kConsumerRows - 1)) * 2); };
#pragma unroll 1
    for (int first = 0; first < cols; first += 2 * kStoreColumns) {
#pragma unroll
      for (int store = 0; store < 2; ++store, out += kStoreColumns * c.ld) {
        const int offset = (first * kLineBytes) + (store * kStoreBytes);
        const bool inside = first + col + (store * kStoreColumns) < cols;
        const uint4 vector =
            shift_bytes(ptx::shared_at<uint4>(at(slot * 8) + offset),
                        ptx::shared_at<uint4>(at((slot + 1) * 8) + offset), head * 2);
        const std::uint16_t start = ptx::shared_at<std::uint16_t>(at(slot) + offset);
        const std::uint16_t last = ptx::shared_at<std::uint16_t>(at(share.tail_row) + offset);
        ptx::store_if(inside && share.has_vector, out + share.vector_row, vector);
        ptx::store_if(inside && share.has_head, out + slot, start);
        ptx::store_if(inside && share.has_tail, out + share.tail_row, last);
      }
    }
  }

  const Params& params_;
  int consumer_;
  ptx::Shared buffer_;
  int warp_ = uniform(warpgroup_warp());
  int sent_ = kIdle;  // columns
  Origin origin_{};
  uint4 late_[std::max(kStores - kEarlyStores, 1)];
};

template <int kWidth, Kind kKind>
class Epilogue<float, kWidth, kKind> {
 public:
  __device__ Epilogue(const Params& params, ptx::Shared /*base*/, int /*consumer*/)
      : params_(params) {}

  template <class Out = float>
  __device__ void accept(const float (&sums)[kWidth / 2], const Origin& origin) const {
    store_floats<FragmentPattern>(params_, sums, origin, !params_.panel_a.k_major);
  }

  __device__ bool step() const { return false; }
  __device__ void flush() const {}

 private:
  const Params& params_;
};

}  // namespace gemmsweep::kernels::wgmma
