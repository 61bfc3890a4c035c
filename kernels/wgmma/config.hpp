// One way to run a problem on the wgmma kernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "kernels/common/operand.hpp"
#include "kernels/wgmma/layout.hpp"
#include "kernels/wgmma/schedule.hpp"

namespace gemmsweep::kernels::wgmma {

// The tile widths that are compiled.
#ifdef GEMMSWEEP_ONE_WGMMA_TILE
inline constexpr std::array kWidths16Bit{128};
inline constexpr std::array kWidthsTf32{128};
inline constexpr std::array kWidthsRestarting{128};
inline constexpr std::array kWidthsRealigning{64};
inline constexpr std::array kWidthsFused{64};
inline constexpr std::array kWidthsFusedFp8{64};
inline constexpr std::array kWidthsBlockScaled{64};
#else
inline constexpr std::array kWidths16Bit{32,  48,  64,  80,  96,  112, 128, 144,
                                         160, 176, 192, 208, 224, 240, 256};
inline constexpr std::array kWidthsTf32{32, 64, 96, 128, 160, 192, 224, 256};
inline constexpr std::array kWidthsRestarting{32, 64, 96, 128, 160, 192};  // two sets of sums
inline constexpr std::array kWidthsRealigning{32, 64};
inline constexpr std::array kWidthsFused{32, 64, 128, 256};
inline constexpr std::array kWidthsFusedFp8{32, 96, 192};
inline constexpr std::array kWidthsBlockScaled{64, 128, 192};
#endif

inline constexpr int kNarrowest = 32;
// A narrower tile needs more new data than spare warps can pack.
inline constexpr int kNarrowestPacking = 128;

inline constexpr int kRealigningProducers = 3;  // warpgroups, which take k-blocks in turn

// Tensor cores truncate their sums, and keep only about 14 bits of those of fp8. For these types
// they start from zero again and again, and each piece is added to ordinary float32 registers.
constexpr bool restarts_sums(gemmsweep_type input) {
  return input == GEMMSWEEP_FLOAT32 || input == GEMMSWEEP_E4M3;
}

constexpr std::span<const int> widths_for(const GemmShape& shape) {
  if (shape.scales == GEMMSWEEP_BLOCK_SCALES) return kWidthsBlockScaled;
  if (is_fused(shape)) {
    if (shape.input == GEMMSWEEP_E4M3) return kWidthsFusedFp8;
    return kWidthsFused;
  }
  if (restarts_sums(shape.input)) return kWidthsRestarting;
  if (shape.input == GEMMSWEEP_TF32) return kWidthsTf32;
  return kWidths16Bit;
}

// The product as the kernel sees it, which with block scales is the transpose: see
// block_scales.cuh. Configurations and their geometry are for this shape.
constexpr GemmShape as_computed(GemmShape shape) {
  if (shape.scales != GEMMSWEEP_BLOCK_SCALES) return shape;
  std::swap(shape.m, shape.n);
  std::swap(shape.lda, shape.ldb);
  std::swap(shape.stride_a, shape.stride_b);
  std::swap(shape.alignment_a, shape.alignment_b);
  shape.trans_a = !std::exchange(shape.trans_b, !shape.trans_a);
  return shape;
}

struct Config {
  int consumers = 2;  // computing warpgroups: the tile has 64 rows for each
  int width = 256;    // columns of the tile
  int cluster_m = 1, cluster_n = 1;
  bool realigning = false;     // no TMA and no second launch: see realigner.cuh
  bool columns_first = false;  // neighbouring blocks share a row of tiles; needs cluster_m == 1
  bool trim_edges = true;      // see Panel::part
  int overlap_rate = 0;  // bytes that a block packs in 1000 cycles of the product: see strips.hpp
  bool wave_barrier = false;  // see wave_barrier.cuh
  Split split;
  int restart_blocks = 1;             // of k in each piece, where sums restart
  bool tight = false;                 // see wgmma_gemm_tight: for the narrowest 16-bit tile
  int blocks_per_multiprocessor = 1;  // two need `tight`
  bool impatient = false;             // no block waits for another, as if the GPU were shared

  [[nodiscard]] constexpr int height() const { return consumers * kConsumerRows; }
  [[nodiscard]] constexpr int cluster_blocks() const { return cluster_m * cluster_n; }
  [[nodiscard]] constexpr int cluster_height() const { return cluster_m * height(); }
  [[nodiscard]] constexpr int cluster_width() const { return cluster_n * width; }
};

// How many of the configuration's clusters run at once.
constexpr int resident_workers(const Config& config, const DeviceLimits& device) {
  if (config.cluster_blocks() == 1)
    return device.multiprocessors * config.blocks_per_multiprocessor;
  return config.cluster_blocks() == 2 ? device.pairs : device.quads;
}

constexpr Copy copy_for(const Operand& operand, bool transposes) {
  if (!operand.k_major && !transposes) return Copy::transpose;
  const bool broadcast = operand.batch > 1 && operand.batch_stride == 0;
  return operand.aligned_to(kVectorBytes) && !broadcast ? Copy::none : Copy::realign;
}

constexpr Packing packing_for(const GemmShape& shape, bool realigning) {
  if (realigning) return {shape, Copy::none, Copy::none};
  if (shape.input == GEMMSWEEP_FLOAT32) return {shape, Copy::split, Copy::split};
  // The instruction transposes only 16-bit types. A tf32 A can go through registers instead.
  const bool transposes = bytes_of(shape.input) == 2;
  return {shape, copy_for(operand_a(shape), transposes || shape.input == GEMMSWEEP_TF32),
          copy_for(operand_b(shape), transposes)};
}

constexpr int k_blocks(const GemmShape& shape) {
  return static_cast<int>(ceil_div(shape.k * bytes_of(shape.input), kLineBytes));
}

// Tiles of whole clusters. With groups, the most that there can be.
constexpr std::int64_t tile_count(const GemmShape& shape, const Config& config) {
  const std::int64_t cols =
      ceil_div(shape.n, config.cluster_width()) + std::max(shape.groups - 1, 0);
  return ceil_div(shape.m, config.cluster_height()) * cols * shape.batch;
}

// TMA stores need aligned columns, and would write a whole vector at a ragged end.
constexpr bool stores_by_tma(const GemmShape& shape) {
  return bytes_of(shape.output) == 2 && operand_c(shape).aligned_to(kVectorBytes) &&
         shape.m * 2 % kVectorBytes == 0;
}

}  // namespace gemmsweep::kernels::wgmma
