// A warp's way out to C. Its sums pass through shared memory, a patch of 16 columns at a time, so
// that lanes write adjacent elements whatever the fragments' layout and C's alignment.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/precision.cuh"
#include "kernels/common/terms.cuh"
#include "kernels/common/tiled/params.hpp"
#include "kernels/common/tiled/tiling.hpp"

namespace gemmsweep::kernels::tiled {

template <class T, Tiling kTiling>
class PatchStore {
  using Element = OutputOf<T>;
  static constexpr int kRows = kTiling.warp_m;
  static constexpr int kPitch = kTiling.patch_pitch();
  // Where it can, a lane takes four adjacent sums of every few columns.
  static constexpr int kLanesDown = kRows / 4;
  static constexpr int kColsAtOnce = kWarpThreads / kLanesDown;
  static_assert(kRows % kWarpThreads == 0);

 public:
  // The warp's part begins at (row, col) of C.
  __device__ PatchStore(const Params& params, float* patch, std::int64_t row, std::int64_t col,
                        int batch)
      : output_(params.output),
        terms_(params.terms),
        patch_(patch),
        row_(row),
        col_(col),
        batch_(batch),
        rows_(clamp_count(output_.rows - row, kRows)),
        cols_(clamp_count(output_.cols - col, kTiling.warp_n)) {}

  template <class Warp>
  __device__ void store(const Warp& warp, const PartialSums& partial) {
    const bool whole = partial.data == nullptr;
    const bool in_fours = !whole || (output_.aligned && rows_ == kRows);
    const int lane = static_cast<int>(threadIdx.x % kWarpThreads);
    const int row = in_fours ? lane % kLanesDown * 4 : lane;
    const int col = in_fours ? lane / kLanesDown : 0;
    if (whole) {
      step_ = output_.col_step * kElementBytes;
      to_ = static_cast<char*>(output_.c) +
            (((batch_ * output_.batch_step) + ((row_ + row) * row_step())) * kElementBytes);
    } else {
      step_ = partial.col_step * std::int64_t{sizeof(float)};
      to_ = reinterpret_cast<char*>(partial.data + (blockIdx.y * partial.part_step) +
                                    (batch_ * partial.batch_step) + row_ + row);
    }
    to_ += (col_ + col) * step_;

#pragma unroll 1
    for (int first = 0; first < cols_; first += kFragmentSide) {
      // Registers have no index at run time, and the stores are too long to repeat.
#pragma unroll
      for (int index = 0; index < kTiling.warp_n / kFragmentSide; ++index) {
        if (index * kFragmentSide == first) warp.write_patch(patch_, index);
      }
      __syncwarp();
      const float* from = patch_ + (col * kPitch) + row;
      if (!whole) {
        store_partial_sums(from, row, first + col);
      } else if (!kIsSplit<T> && terms_.fused) {
        store_fused(lane, first);
      } else if (in_fours) {
        store_in_fours(from, row, first + col);
      } else {
        store_elements(from, row, first);
      }
      __syncwarp();
    }
    output_.op.report(doubted_);
  }

 private:
  static constexpr std::int64_t kElementBytes = sizeof(Element);

  // Only a thin tile is ever transposed.
  [[nodiscard]] __device__ std::int64_t row_step() const {
    return kTiling.is_thin() ? output_.row_step : 1;
  }

  __device__ float finish(float sum, int row, int col) {
    return output_.finish<kIsSplit<T>>(sum, row_ + row, col_ + col, batch_, doubted_);
  }

  // Each of these goes from the lane's first place in a patch to that in the next patch.
  __device__ void store_partial_sums(const float* from, int row, int col) {
#pragma unroll 2
    for (int i = 0; i < kFragmentSide; i += kColsAtOnce, to_ += kColsAtOnce * step_) {
      const float4 sums = *reinterpret_cast<const float4*>(from + (i * kPitch));
      if (row < rows_ && col + i < cols_) *reinterpret_cast<float4*>(to_) = sums;
    }
  }

  __device__ void store_in_fours(const float* from, int row, int col) {
    using Vector = std::conditional_t<kElementBytes == 2, uint2, uint4>;
#pragma unroll(kIsSplit<T> ? 1 : 4)
    for (int i = 0; i < kFragmentSide; i += kColsAtOnce, to_ += kColsAtOnce * step_) {
      const float4 sums = *reinterpret_cast<const float4*>(from + (i * kPitch));
      const Element four[] = {static_cast<Element>(finish(sums.x, row, col + i)),
                              static_cast<Element>(finish(sums.y, row + 1, col + i)),
                              static_cast<Element>(finish(sums.z, row + 2, col + i)),
                              static_cast<Element>(finish(sums.w, row + 3, col + i))};
      Vector vector;
      memcpy(&vector, four, sizeof(vector));
      if (col + i < cols_) *reinterpret_cast<Vector*>(to_) = vector;
    }
  }

  __device__ void store_elements(const float* from, int row, int col) {
#pragma unroll(kIsSplit<T> ? 2 : 4)
    for (int i = 0; i < kFragmentSide; ++i, to_ += step_) {
#pragma unroll
      for (int down = 0; down < kRows; down += kWarpThreads) {
        const auto value =
            static_cast<Element>(finish(from[(i * kPitch) + down], row + down, col + i));
        if (row + down < rows_ && col + i < cols_) {
          reinterpret_cast<Element*>(to_)[down * row_step()] = value;
        }
      }
    }
  }

  // A lane takes a run of C's columns in one of its rows, which share a bias.
  __device__ void store_fused(int lane, int first) const {
    constexpr int kRun = 4;
    const bool transposed = kTiling.is_thin() && output_.transposed;
#pragma unroll 1
    for (int index = lane; index < kRows * kFragmentSide / kRun; index += kWarpThreads) {
      const int row = transposed ? index / kFragmentSide * kRun : index % kRows;
      const int col = transposed ? index % kFragmentSide : index / kRows * kRun;
      float sums[kRun];
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        sums[i] = patch_[(col * kPitch) + row + (i * (transposed ? 1 : kPitch))];
      }
      const Corner at{row_ + row, col_ + first + col, batch_, rows_ - row, cols_ - first - col};
      finish_along_row<T>(terms_, sums, transposed ? at.transposed() : at);
    }
  }

  const Output& output_;
  const Terms& terms_;
  float* patch_;
  std::int64_t row_, col_;
  int batch_, rows_, cols_;
  char* to_ = nullptr;
  std::int64_t step_ = 0;  // in bytes, from column to column
  bool doubted_ = false;
};

}  // namespace gemmsweep::kernels::tiled
