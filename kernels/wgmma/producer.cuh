// Two threads, one for A and one for B, keep the ring full with TMA copies.
#pragma once

#include <cstdint>

#include "kernels/common/launch.cuh"
#include "kernels/wgmma/block.cuh"
#include "kernels/wgmma/overlapped_packing.cuh"
#include "kernels/wgmma/wave_barrier.cuh"

namespace gemmsweep::kernels::wgmma {

// Two blocks of a cluster that need the same panel each load half of its lines for both.
template <int kElementBytes, Kind kKind>
class Producer {
  static constexpr int kWhole = 256;  // no panel has more rows or columns
  static constexpr int kLineElements = kLineBytes / kElementBytes;

 public:
  __device__ Producer(const Params& params, ptx::Shared base, bool of_b)
      : params_(params),
        of_b_(of_b),
        maps_(of_b ? params.maps_b : params.maps_a),
        panel_(of_b ? params.panel_b : params.panel_a),
        ring_(params.shared, base) {
    const Config& config = params.config;
    const int row = rank_row(config);
    const int col = rank_col(config);
    first_line_ = (of_b ? row : col) * (panel_.box_lines >> 1);
    offset_ = (of_b ? params.shared.b_panel : 0) + (first_line_ * kLineBytes);
    const bool shared = (of_b ? config.cluster_m : config.cluster_n) > 1;
    const int ranks = of_b ? 3 << (2 * col) : (1 | 1 << config.cluster_m) << row;
    ranks_ = shared ? ranks : 0;
  }

  __device__ void run(Turn turn) {
    await_previous_kernel();
    int strips_ready = 0;
    bool in_step = keeps_wave_barrier();
#pragma unroll 1
    for (; turn.exists; turn = next_turn<kKind>(params_, turn)) {
      if (turn.wave > 0) {
        if (params_.config.overlap_rate > 0) await_strips(params_, turn.origin, strips_ready);
        in_step = in_step && await_wave(params_, turn.wave);
      }
      if (kKind == Kind::fused && of_b_ && is_narrow(params_, turn.origin)) {
        load_narrow_tile(turn);
      } else if (ranks_ != 0) {
        load_tile<true>(turn);
      } else {
        load_tile<false>(turn);
      }
    }
    // The block must outlive the arrivals that the rest of its cluster still sends to it.
#pragma unroll 1
    for (int i = 0; params_.config.cluster_blocks() > 1 && i < params_.shared.stages; ++i) {
      ring_.stage().await_empty();
      ring_.advance();
    }
  }

 private:
  // The ring holds the other producer back.
  [[nodiscard]] __device__ bool keeps_wave_barrier() const {
    return params_.config.wave_barrier && !of_b_;
  }

  template <bool kMulticast>
  __device__ void load_tile(const Turn& turn) {
    const int step = turn.backwards() ? -kLineElements : kLineElements;
    const int k = turn.first_block() * kLineElements;
    const int matrix = turn.origin.batch + (kKind == Kind::fused && !of_b_ ? turn.group.index : 0);
    const int first = of_b_ ? turn.origin.col : turn.origin.row;
    const bool k_major = panel_.k_major;
    ptx::Box box{k_major ? k : first, (k_major ? first : k) + first_line_, matrix};
    const int inside =
        params_.config.trim_edges ? (of_b_ ? params_.c.n : params_.c.m) - first : kWhole;
    const Panel::Part part = panel_.part(
        inside, first_line_, kMulticast ? panel_.box_lines >> 1 : panel_.box_lines, kLineElements);
    const CUtensorMap& map = part.cut ? maps_.edge : maps_.whole;
    const int element_step = k_major ? step : 0;
    const int line_step = k_major ? 0 : step;
    const auto fill = [&](const Stage& stage, int boxes) {
      stage.await_empty();
      ptx::barrier_arrive_expecting(stage.full, part.bytes);
      if (boxes > 0) load<kMulticast>(stage, map, box, 0);
      if (boxes > 1) {
        load<kMulticast>(stage, map, box, 1);
        if (boxes > 2) load<kMulticast>(stage, map, box, 2);
        if (boxes > 3) load<kMulticast>(stage, map, box, 3);
      }
      box.element += element_step;
      box.line += line_step;
    };
    int left = turn.job.blocks;
    if constexpr (kKind == Kind::tight) {
      if (part.boxes == 1) {
        ring_.walk_tightly(left, [&](const Stage& stage) { fill(stage, 1); });
      } else {
        ring_.walk_tightly(left, [&](const Stage& stage) { fill(stage, part.boxes); });
      }
    } else {
      const bool reports = keeps_wave_barrier() && turn.wave < params_.schedule.full_waves;
      const int report_at = reports ? min(left, kWaveSlackBlocks) : 0;
#pragma unroll 1
      do {
        fill(ring_.stage(), part.boxes);
        ring_.advance();
        if (left == report_at) report_wave_ending(params_);
      } while (--left > 0);
    }
  }

  // A box for each unit of columns, or for this block's half of it.
  __device__ void load_narrow_tile(const Turn& turn) {
    const int cols = group_columns(turn.origin);
    const int first_line = rank_row(params_.config) * (kGroupUnit / 2);
    int k = turn.first_block() * kLineElements;
#pragma unroll 1
    for (int left = turn.job.blocks; left > 0; --left, k += turn.direction() * kLineElements) {
      const Stage stage = ring_.stage();
      stage.await_empty();
      ptx::barrier_arrive_expecting(stage.full, cols * kLineBytes);
#pragma unroll 1
      for (int line = first_line; line < cols; line += kGroupUnit) {
        const ptx::Shared to = ring_.data(stage) + params_.shared.b_panel + (line * kLineBytes);
        const ptx::Box box{k, turn.origin.col + line, 0};
        if (ranks_ != 0) {
          ptx::multicast_box(to, maps_.edge, box, stage.full, static_cast<std::uint16_t>(ranks_));
        } else {
          ptx::load_box(to, maps_.edge, box, stage.full);
        }
      }
      ring_.advance();
    }
  }

  template <bool kMulticast>
  __device__ void load(const Stage& stage, const CUtensorMap& map, ptx::Box box, int index) const {
    const ptx::Shared to = ring_.data(stage) + offset_ + (index * kLineElements * kLineBytes);
    box.element += index * kLineElements;
    if constexpr (kMulticast) {
      ptx::multicast_box(to, map, box, stage.full, static_cast<std::uint16_t>(ranks_));
    } else {
      ptx::load_box(to, map, box, stage.full);
    }
  }

  const Params& params_;
  bool of_b_;
  const PanelMaps& maps_;
  Panel panel_;
  Ring ring_;
  int first_line_, offset_, ranks_;
};

}  // namespace gemmsweep::kernels::wgmma
