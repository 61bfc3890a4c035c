// What the host passes to the wgmma kernel, and how it finds the right instance.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "kernels/common/output_op.hpp"
#include "kernels/common/terms.hpp"
#include "kernels/wgmma/geometry.hpp"
#include "kernels/wgmma/groups.hpp"

namespace gemmsweep::kernels::wgmma {

// The caller's operand, for the code that realigns it.
struct Input {
  Operand operand;
  const char* data;
  const char* end;
  char* copy;
  std::int64_t copy_ld_bytes;
};

// For whole boxes, and for the shorter one at the edge of a k-major operand or of a group.
struct PanelMaps {
  CUtensorMap whole, edge;
};

// `m` and `n` are the kernel's own: see as_computed().
struct Output {
  void* data;
  std::int64_t ld, batch_stride;
  int m, n;
  bool by_tma;
};

// What a block needs first lies together: every line of constants costs it a cache miss.
struct Params {
  PanelMaps maps_a, maps_b;
  CUtensorMap map_c;
  bool one_tile_each;
  SharedLayout shared;
  Panel panel_a, panel_b;
  Config config;
  Output c;
  Schedule schedule;
  TileOrder order;
  Input a, b;
  StripQueue strips;
  std::uint64_t* strip_counters;
  std::uint64_t* strip_tickets;
  std::uint64_t* wave_counter;
  std::uint64_t* split_flags;
  float* split_sums;
  std::uint64_t split_token;  // what a raised flag holds
  int patience;               // how often a block looks for another, which may not have started
  OutputOp output_op;
  Terms terms;
  GroupOrder groups;
};

// Each is an instance of the kernel, so that none pays for the branches of another.
enum class Kind : std::uint8_t {
  plain,
  tight,         // see wgmma_gemm_tight
  realigning,    // see realigner.cuh
  fused,         // see is_fused()
  block_scaled,  // fused too: see block_scales.cuh
};

constexpr bool has_terms(Kind kind) { return kind == Kind::fused || kind == Kind::block_scaled; }

using Kernel = void (*)(Params);

// Each is compiled in a file of its own.
Kernel float16_kernel(const Config& config, bool fused);
Kernel bfloat16_kernel(const Config& config, bool fused);
Kernel tf32_kernel(const Config& config, bool fused);
Kernel float32_kernel(const Config& config);
Kernel e4m3_kernel(const Config& config, bool fused);
Kernel block_scaled_kernel(const Config& config);

constexpr int block_threads(const Config& config) {
  const int producers = config.realigning ? kRealigningProducers : 1;
  return (config.consumers + producers) * kWarpgroupThreads;
}

}  // namespace gemmsweep::kernels::wgmma
