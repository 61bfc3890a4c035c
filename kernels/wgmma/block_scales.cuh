// fp8 with a scale for every 128 of k, which is one k-block. A spare warp copies the tile's scales
// into each stage, and the consumers apply them while they add that stage's piece.
//
// Each column of C has its own scales, and 128 rows share theirs. A thread's sums lie in many
// columns of a tile but only two rows, and reading so many scales would take shared memory from the
// tensor cores. So the kernel computes the transpose of C. Rows and columns here are its own.
#pragma once

#include <cstdint>

#include "kernels/common/launch.cuh"
#include "kernels/wgmma/block.cuh"
#include "kernels/wgmma/mma.cuh"

namespace gemmsweep::kernels::wgmma {

// A stage has a scale for each row, then one for each stripe of columns.
inline constexpr int kScaledRows = kMaxConsumers * kConsumerRows;
inline constexpr int kStripeColumns = 64;
inline constexpr int kColumnsOfAScale = 128;

__device__ inline ptx::Shared scales_of(const Params& params, const Ring& ring,
                                        const Stage& stage) {
  return ring.data(stage) + params.shared.stage_bytes - kScalesBytes;
}

// Each lane arrives at the stage's barrier once its copies have landed.
template <int kWidth>
__device__ void load_block_scales(const Params& params, ptx::Shared base, Turn turn) {
  static_assert(kWidth % kStripeColumns == 0);
  const Terms& terms = params.terms;
  const int padded_blocks = round_up(params.schedule.k_blocks, 4);
  const int lane = lane_index();
  Ring ring(params.shared, base);
  await_previous_kernel();
#pragma unroll 1
  for (; turn.exists; turn = next_turn(params, turn)) {
    const int col = min(turn.origin.col + (lane * kStripeColumns), params.c.n - 1);
    const float* of_stripe =
        terms.scales_a + (std::int64_t{col / kColumnsOfAScale} * padded_blocks);
    int block = turn.first_block();
#pragma unroll 1
    for (int left = turn.job.blocks; left > 0; --left, block += turn.direction()) {
      const Stage stage = ring.stage();
      const ptx::Shared slot = scales_of(params, ring, stage) + (lane * 4);
      const float* of_rows = terms.scales_b + (std::int64_t{block} * params.c.m);
      stage.await_empty();
#pragma unroll
      for (int i = 0; i < kScaledRows; i += kWarpThreads) {
        ptx::copy_word(slot + (i * 4), of_rows + min(turn.origin.row + lane + i, params.c.m - 1));
      }
      if (lane < kWidth / kStripeColumns)
        ptx::copy_word(slot + (kScaledRows * 4), of_stripe + block);
      ptx::barrier_arrive_after_copies(stage.full);
      ring.advance();
    }
  }
  ptx::await_copies();
}

// A thread's scales for one stage, which it reads while the stage's products run.
template <int kWidth>
class BlockScales {
  static constexpr int kStripes = ceil_div(kWidth, kStripeColumns);

 public:
  __device__ void read(ptx::Shared scales, int consumer) {
    const int row = (consumer * kConsumerRows) + (warpgroup_warp() * 16) + (lane_index() / 4);
    const auto four = ptx::shared_at<float4>(scales + (kScaledRows * 4));
    const float of_stripes[] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int i = 0; i < 2 * kStripes; ++i) {
      factors_[i] = of_stripes[i / 2] * ptx::shared_at<float>(scales + ((row + (i % 2 * 8)) * 4));
    }
    pin(factors_);
  }

  [[nodiscard]] __device__ float of_sum(int sum) const {
    return factors_[(sum / (kStripeColumns / 2) * 2) + (sum / 2 % 2)];
  }

 private:
  float factors_[2 * kStripes];
};

}  // namespace gemmsweep::kernels::wgmma
