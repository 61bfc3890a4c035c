// The constants of cost.hpp. `wgmma_costs fit` rewrites the numbers: see scripts/bench.
//
// Times are clock cycles. An area is a tile's, in columns of 64 rows. A line is 128 bytes, and a
// request is a line that a block asks of L2, times its weight.
#pragma once

namespace gemmsweep::kernels::wgmma {

struct CostConstants {
  // The weight of a line that is not a whole cache line along k.
  double packed_line = 2.128;  // freshly written, it loads more slowly
  double packed_transposed_line = 1.662;
  double transposed_line = 0.9054;
  double sector_aligned_line = 1.962;
  double vector_aligned_line = 3.317;
  double zero_filled_line = 6.753;
  double overlapping_boxes = 0.9554;

  // One k-block.
  double least_block = 152.5;
  double fragment_wait = 57.96;
  double restart_wait = 59.18;
  double lone_restart_per_area = 1.545;
  double paired_restart_per_area = 0.1959;
  double per_shared_line = 1.664;
  double per_own_request = 0.454;
  double per_common_request = 0.582;
  double scattered = 1.948;

  // One tile.
  double tile = 3573;
  double tma_store_per_area = 7.197;
  double realigned_store_per_area = 9.634;
  double float_store_per_area = 11.57;

  // Split-K.
  double partial_store = 967.4;
  double partial_store_per_area = 16.58;
  double split_tile = 1988;
  double reduction = 3443;
  double per_part = 221.5;
  double per_part_area = 3.308;
  double per_piece_area = 0.07444;

  // The launch, and the first stage.
  double per_block = 7.441;
  double pairs = 1587;
  double quads = 936.5;
  double launch_after_packing = 0.7595;  // the share that the copy does not hide
  double per_first_request = 3.612;

  // Power and memory.
  double quad_slowdown = 0.009728;
  double per_fetched_line = 0.05041;
  double all_missed_bytes = 1.128e+07;
  double bytes_per_cycle = 2304;
  double second_read = 0.0433;
  double packed_bytes_per_cycle = 2246;
  double overlapped_share = 0.4667;
};

}  // namespace gemmsweep::kernels::wgmma
