// A GEMM for Hopper's tensor cores.
//
// One block stays on each multiprocessor and works through a schedule of tiles. Its warpgroups have
// separate jobs: the first loads panels of A and B into a ring of stages, and each of the others
// multiplies 64 rows by the tile's width. They meet only at the ring's barriers, so the loads run
// ahead into the next tile, and the results leave while that tile is multiplied.
#pragma once

#include <cstddef>

#include "kernels/common/launch.cuh"
#include "kernels/wgmma/consumer.cuh"
#include "kernels/wgmma/overlapped_packing.cuh"
#include "kernels/wgmma/producer.cuh"
#include "kernels/wgmma/realigner.cuh"

namespace gemmsweep::kernels::wgmma {

__device__ __forceinline__ void prefetch_operand_map(const Params& params, bool of_b) {
  ptx::prefetch_map(of_b ? params.maps_b.whole : params.maps_a.whole);
}

template <class T, int kWidth>
__device__ __forceinline__ void pack_if_overlapped(const Params& params) {
  if constexpr (kWidth >= kNarrowestPacking) {
    if (params.config.overlap_rate == 0) return;
    await_previous_kernel();
    pack_strips<sizeof(T)>(params);
  }
}

template <class T, int kWidth, Kind kKind>
__device__ __forceinline__ void run_block(const Params& params) {
  // A block starts with 168 registers a thread; wide tiles move some from loading to computing.
  constexpr bool kPacks = !kRestartsSums<T> && !has_terms(kKind);
  constexpr bool kMovesRegisters = kWidth > (kRestartsSums<T> ? 96 : 128);
  constexpr int kProducerRegisters = kPacks ? 88 : 40;
  constexpr int kConsumerRegisters = kPacks ? 208 : 232;
  constexpr bool kBlockScales = kKind == Kind::block_scaled;
  constexpr int kFillingArrivals = kProducerWarps + (kBlockScales ? kWarpThreads : 0);
  if constexpr (kIsSplit<T>) let_next_kernel_start();
  const ptx::Shared base = shared_base();
  const int warp = uniform(static_cast<int>(threadIdx.x / kWarpThreads));
  if (warp < kWarpgroupWarps) {
    const bool of_b = warp == 1;
    if (warp < kProducerWarps && ptx::elect_one()) prefetch_operand_map(params, of_b);
    if constexpr (kMovesRegisters) ptx::shrink_registers<kProducerRegisters>();
    Producer<sizeof(T), kKind> producer(params, base, of_b);
    const Turn first = first_turn<kKind>(params);
    await_barriers(params.config);
    if (warp < kProducerWarps) {
      if (ptx::elect_one()) producer.run(first);
    } else {
      if (params.c.by_tma && ptx::elect_one()) ptx::prefetch_map(params.map_c);
      if constexpr (kBlockScales) {
        if (warp == kProducerWarps) load_block_scales<kWidth>(params, base, first);
      }
      if constexpr (kPacks) pack_if_overlapped<T, kWidth>(params);
    }
  } else {
    // These touch global memory only after a stage has filled, so after the previous kernel.
    const int consumer = (warp / kWarpgroupWarps) - 1;
    if (consumer == 0) init_barriers(params, base, warp - kWarpgroupWarps, kFillingArrivals);
    await_barriers(params.config);
    if constexpr (kMovesRegisters) ptx::grow_registers<kConsumerRegisters>();
    Consumer<T, kWidth, kKind>(params, base, consumer).run();
  }
}

template <class T, int kWidth>
__global__ void __launch_bounds__((1 + kMaxConsumers) * kWarpgroupThreads, 1)
    wgmma_gemm(const __grid_constant__ Params params) {
  run_block<T, kWidth, Kind::plain>(params);
}

template <class T, int kWidth>
__global__ void __launch_bounds__((1 + kMaxConsumers) * kWarpgroupThreads, 1)
    wgmma_gemm_fused(const __grid_constant__ Params params) {
  run_block<T, kWidth, Kind::fused>(params);
}

template <class T, int kWidth>
__global__ void __launch_bounds__((1 + kMaxConsumers) * kWarpgroupThreads, 1)
    wgmma_gemm_block_scaled(const __grid_constant__ Params params) {
  run_block<T, kWidth, Kind::block_scaled>(params);
}

// The narrowest tile is bound by the latency of its loops. This instance has tighter ones, which
// start later, and few enough registers for two blocks on a multiprocessor.
template <class T, int kWidth>
__global__ void __launch_bounds__((1 + kMaxConsumers) * kWarpgroupThreads, 2)
    wgmma_gemm_tight(const __grid_constant__ Params params) {
  run_block<T, kWidth, Kind::tight>(params);
}

template <class T, int kWidth>
__global__ void __launch_bounds__((1 + kRealigningProducers) * kWarpgroupThreads, 1)
    wgmma_gemm_realigning(const __grid_constant__ Params params) {
  const ptx::Shared base = shared_base();
  const int warpgroup = warpgroup_index();
  if (warpgroup == kRealigningProducers) {
    init_barriers(params, base, uniform(warpgroup_warp()), kWarpgroupThreads);
  }
  __syncthreads();
  if (warpgroup < kRealigningProducers) {
    produce_realigned<kWidth>(params, base, warpgroup, first_turn(params));
  } else {
    Consumer<T, kWidth, Kind::realigning>(params, base, 0).run();
  }
}

// The instance for `width`, which must be one of kWidths.
template <class T, const auto& kWidths, Kind kKind = Kind::plain, std::size_t kIndex = 0>
Kernel kernel_for(int width) {
  constexpr int kWidth = kWidths[kIndex];
  if constexpr (kIndex + 1 < kWidths.size()) {
    if (width != kWidth) return kernel_for<T, kWidths, kKind, kIndex + 1>(width);
  }
  if constexpr (kKind == Kind::realigning) {
    return wgmma_gemm_realigning<T, kWidth>;
  } else if constexpr (kKind == Kind::fused) {
    return wgmma_gemm_fused<T, kWidth>;
  } else if constexpr (kKind == Kind::block_scaled) {
    return wgmma_gemm_block_scaled<T, kWidth>;
  } else {
    return wgmma_gemm<T, kWidth>;
  }
}

template <class T>
Kernel kernel_16_bit(const Config& config, bool fused) {
  if (fused) return kernel_for<T, kWidthsFused, Kind::fused>(config.width);
#ifndef GEMMSWEEP_ONE_WGMMA_TILE
  if (config.tight) return wgmma_gemm_tight<T, kNarrowest>;
#endif
  return config.realigning ? kernel_for<T, kWidthsRealigning, Kind::realigning>(config.width)
                           : kernel_for<T, kWidths16Bit>(config.width);
}

}  // namespace gemmsweep::kernels::wgmma
