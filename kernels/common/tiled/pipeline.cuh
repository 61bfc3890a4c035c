// The main loops, which overlap the loads of later steps with the products of this one.
//
// A family supplies the Warp. It loads a Slice, the fragments for kSliceBytes of k, from a stage of
// shared memory, and multiplies it into its sums.
#pragma once

#include <cstdint>

#include "kernels/common/tiled/tiling.hpp"

namespace gemmsweep::kernels::tiled {

#ifdef __CUDA_ARCH__
inline constexpr int kArchitecture = __CUDA_ARCH__;
#else
inline constexpr int kArchitecture = 0;
#endif

// From Ampere: fragments are loaded one slice ahead of their products, so that the tensor cores
// have work across the one barrier of a step. From that barrier on, cp.async refills the stage that
// was just read, a part with each slice.
template <Tiling kTiling, bool kBypassL1, class Warp, class LoaderA, class LoaderB>
__device__ void multiply_async(Warp& warp, LoaderA& a, LoaderB& b, int steps) {
  constexpr int kStageBytes = LoaderA::kBytes + LoaderB::kBytes;
  constexpr int kSlices = kTiling.depth_bytes / Warp::kSliceBytes;
  static_assert(kSlices % 2 == 0);
  const auto close_stage = [] { asm volatile("cp.async.commit_group;"); };
  const auto await_stage = [] {
    asm volatile("cp.async.wait_group %0;" ::"n"(kTiling.stages - 2) : "memory");
    __syncthreads();
  };

  // The ragged end of k goes first, which keeps all clipping out of the loop.
  a.start_last(0, steps);
  b.start_last(LoaderA::kBytes, steps);
  close_stage();
#pragma unroll
  for (int stage = 1; stage < kTiling.stages - 1; ++stage) {
    a.template start<kBypassL1>(stage * kStageBytes, stage < steps);
    b.template start<kBypassL1>((stage * kStageBytes) + LoaderA::kBytes, stage < steps);
    close_stage();
  }
  await_stage();
  int reading = 0;
  int writing = (kTiling.stages - 1) * kStageBytes;
  typename Warp::Slice slices[2];
  const auto advance = [&](int slice, bool wanted) {
    warp.load(slices[slice % 2], reading, slice);
    a.template start<kBypassL1>(writing, wanted, slice, kSlices);
    b.template start<kBypassL1>(writing + LoaderA::kBytes, wanted, slice, kSlices);
  };
  advance(0, steps >= kTiling.stages);
#pragma unroll 1
  for (; steps > 0; --steps) {
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      const bool last = slice == kSlices - 1;
      if (last) {
        close_stage();
        await_stage();
        writing = reading;
        reading = reading == (kTiling.stages - 1) * kStageBytes ? 0 : reading + kStageBytes;
      }
      advance((slice + 1) % kSlices, steps >= kTiling.stages + (last ? 1 : 0));
      warp.multiply(slices[slice % 2]);
    }
  }
}

// Before Ampere: the next panels wait in registers while the current ones are multiplied.
template <Tiling kTiling, class Warp, class LoaderA, class LoaderB>
__device__ void multiply_prefetching(Warp& warp, LoaderA& a, LoaderB& b, int steps) {
  constexpr int kStageBytes = LoaderA::kBytes + LoaderB::kBytes;
  constexpr int kSlices = kTiling.depth_bytes / Warp::kSliceBytes;
  static_assert(kTiling.stages == 2);
  a.start_last(0, steps);
  b.start_last(LoaderA::kBytes, steps);
  a.prefetch(steps > 1);
  b.prefetch(steps > 1);
  __syncthreads();
  int stage = 0;
  const auto next_stage = [&] {
    stage = kStageBytes - stage;
    a.finish(stage);
    b.finish(stage + LoaderA::kBytes);
    a.prefetch(steps > 2);
    b.prefetch(steps > 2);
    __syncthreads();
  };

  typename Warp::Slice slices[2];
  if constexpr (kTiling.banks == Banks::padded || kSlices == 1) {
    // These slices leave too few registers to be loaded ahead, and unrolled, Turing's assembler
    // would spill some for the largest tile.
#pragma unroll 1
    for (; steps > 0; --steps) {
#pragma unroll(kArchitecture == kTuring && kTiling.m == 256 ? 1 : kSlices)
      for (int slice = 0; slice < kSlices; ++slice) {
        warp.load(slices[0], stage, slice);
        warp.multiply(slices[0]);
      }
      next_stage();
    }
  } else {
    static_assert(kSlices % 2 == 0);
    warp.load(slices[0], stage, 0);
#pragma unroll 1
    for (; steps > 0; --steps) {
      // Unrolled, Volta's assembler would load so far ahead that registers spill.
#pragma unroll 1
      for (int slice = 0; slice < kSlices; slice += 2) {
        warp.load(slices[1], stage, slice + 1);
        warp.multiply(slices[0]);
        if (slice == kSlices - 2) next_stage();
        warp.load(slices[0], stage, (slice + 2) & (kSlices - 1));
        warp.multiply(slices[1]);
      }
    }
  }
}

// For operands of any alignment. This is the plainest loop of the three.
template <Tiling kTiling, class Warp, class LoaderA, class LoaderB>
__device__ void multiply_realigning(Warp& warp, LoaderA& a, LoaderB& b, int steps) {
  constexpr int kStageBytes = LoaderA::kBytes + LoaderB::kBytes;
  static_assert(kTiling.stages == 2);
  a.prefetch();
  b.prefetch();
#pragma unroll 1
  for (int stage = 0; steps > 0; --steps, stage = kStageBytes - stage) {
    a.finish(stage);
    b.finish(stage + LoaderA::kBytes);
    a.prefetch();
    b.prefetch();
    __syncthreads();
#pragma unroll
    for (int index = 0; index < kTiling.depth_bytes / Warp::kSliceBytes; ++index) {
      typename Warp::Slice slice;
      warp.load(slice, stage, index);
      warp.multiply(slice);
    }
  }
}

}  // namespace gemmsweep::kernels::tiled
