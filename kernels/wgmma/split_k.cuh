// The split-K reduction: helpers pass their partial sums to the tile's reducing block, warp by
// warp, through the workspace. It adds them in a fixed order, so every run gives the same bits.
//
// A helper may not even have started, so the reducer waits only for a while. After that it stores
// its sums too, and the warp that completes the set adds them, in the same order, and writes C.
//
// A raised flag holds a 64-bit token and whoever adds the sums lowers it again, so the workspace
// needs no clearing beforehand.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/precision.cuh"
#include "kernels/wgmma/block.cuh"
#include "kernels/wgmma/epilogue.cuh"

namespace gemmsweep::kernels::wgmma {

// The helpers have parts 0 to parts - 1 of a tile, and the reducer has the one after them.
template <class T, int kCount, Kind kKind>
class SplitK {
  static constexpr int kVectors = kCount / 4;
  static constexpr int kPartsInFlight = std::clamp(64 / kCount, 1, 3);

 public:
  __device__ SplitK(const Params& params, const Job& job, int consumer)
      : params_(params), consumer_(consumer), parts_(params.schedule.split.parts) {
    const Config& config = params.config;
    const int tile = job.tile - (params.schedule.full_waves * params.schedule.workers);
    const int block = (tile * config.cluster_blocks()) + cluster_rank(config);
    slot_ = (((block * config.consumers) + consumer) * kWarpgroupWarps) + warpgroup_warp();
    stride_ =
        params.schedule.tail_tiles * config.cluster_blocks() * config.consumers * kWarpgroupWarps;
  }

  // Whether the helpers of the whole warpgroup were done in time.
  [[nodiscard]] __device__ bool await_helpers() const {
    bool done = false;
#pragma unroll 1
    for (int polls = params_.patience; polls > 0 && !done; --polls) done = helpers_done();
    return ptx::warpgroup_all(1 + consumer_, done);
  }

  // Requires that the helpers are done.
  __device__ void add_to(float (&sums)[kCount]) const {
    lower_helpers_flags();
#pragma unroll 1
    for (int first = 0; first < parts_; first += kPartsInFlight) {
#pragma unroll
      for (int ahead = 0; ahead < kPartsInFlight; ++ahead) {
        const int part = first + ahead;
        const float4* in = vectors(part);
#pragma unroll
        for (int i = 0; i < kCount; i += 4) {
          // Adding minus zero changes no sum, not even a zero's sign.
          const float4 more = ahead == 0 || part < parts_ ? __ldcg(in + (i / 4 * kWarpThreads))
                                                          : float4{-0.0F, -0.0F, -0.0F, -0.0F};
          sums[i] += more.x;
          sums[i + 1] += more.y;
          sums[i + 2] += more.z;
          sums[i + 3] += more.w;
        }
      }
    }
  }

  __device__ void hand_in(const float (&sums)[kCount], int part, const Origin& origin) const {
    float4* out = vectors(part);
#pragma unroll
    for (int i = 0; i < kCount; i += 4) {
      out[i / 4 * kWarpThreads] = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]};
    }
    __syncwarp();
    if (lane_index() == 0) ptx::store_release(flag(part), params_.split_token);
    // Of two warps that raise a flag and then look at the other's, at least one sees both.
    ptx::fence_sequential();
    __syncwarp();
    const bool abandoned = ptx::load_acquire(flag(parts_)) == params_.split_token;
    if (__any_sync(~0U, abandoned) == 0 || !helpers_done()) return;
    // Several may have seen the whole set.
    const bool chosen = lane_index() == 0 && ptx::exchange(flag(parts_), 0) == params_.split_token;
    if (__any_sync(~0U, chosen) != 0) finish_abandoned(origin);
  }

 private:
  // The vote keeps the warp together, and with it the caller's state in uniform registers.
  [[nodiscard]] __device__ bool helpers_done() const {
    bool done = true;
#pragma unroll 1
    for (int first = 0; first < parts_; first += kWarpThreads) {
      done &= ptx::load_acquire(flag(min(first + lane_index(), parts_ - 1))) == params_.split_token;
    }
    return __all_sync(~0U, done) != 0;
  }

  __device__ void lower_helpers_flags() const {
    __syncwarp();
#pragma unroll 1
    for (int first = 0; first < parts_; first += kWarpThreads) {
      ptx::store_if(first + lane_index() < parts_, flag(first + lane_index()), std::uint64_t{0});
    }
  }

  // Rare, so small rather than fast.
  __device__ void finish_abandoned(const Origin& origin) const {
    lower_helpers_flags();
    const Output& c = params_.c;
    const SumPlaces places(origin, rows_through_registers<T>(params_));
#pragma unroll 1
    for (int i = 0; i < kCount; ++i) {
      const auto part_sum = [&](int part) {
        return __ldcg(reinterpret_cast<const float*>(vectors(part) + (i / 4 * kWarpThreads)) +
                      (i % 4));
      };
      float sum = part_sum(parts_);
#pragma unroll 1
      for (int part = 0; part < parts_; ++part) sum += part_sum(part);
      const int row = places.row(i);
      const int col = places.col(i);
      if constexpr (has_terms(kKind)) {
        float one[] = {sum};
        const Corner at{row, col, origin.batch, c.m - row, c.n - col};
        finish_along_row<T>(params_.terms, one, kKind == Kind::block_scaled ? at.transposed() : at);
      } else {
        bool doubted = false;
        sum = params_.output_op.apply<kIsSplit<T>>(sum, row, col, origin.batch, doubted);
        params_.output_op.report(doubted);
        OutputOf<T>* out = static_cast<OutputOf<T>*>(c.data) + (origin.batch * c.batch_stride) +
                           (col * c.ld) + row;
        if (row < c.m && col < c.n) *out = static_cast<OutputOf<T>>(sum);
      }
      __syncwarp();
    }
  }

  [[nodiscard]] __device__ std::uint64_t* flag(int part) const {
    return params_.split_flags + slot_ + (part * stride_);
  }
  [[nodiscard]] __device__ float4* vectors(int part) const {
    return reinterpret_cast<float4*>(params_.split_sums) +
           ((slot_ + (part * stride_)) * kVectors * kWarpThreads) + lane_index();
  }

  const Params& params_;
  int consumer_, parts_;
  int slot_, stride_;  // each part has a slot for each warp of each tile
};

}  // namespace gemmsweep::kernels::wgmma
