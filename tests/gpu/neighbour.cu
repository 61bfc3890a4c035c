#include "gpu/neighbour.hpp"

#include "kernels/common/launch.cuh"

namespace gemmsweep::kernels::test {

__global__ void hold_multiprocessors(volatile NeighbourState* state) {
  // Half a minute: Hopper emulates Volta's instruction, so those products alone take seconds.
  constexpr long long kMostCycles = 60'000'000'000;
  if (threadIdx.x == 0) {
    state->started[blockIdx.x] = 1;
    __threadfence_system();
    const long long start = clock64();
    while (state->may_go == 0 && clock64() - start < kMostCycles) {
    }
    if (state->may_go == 0) state->timed_out = 1;
  }
  __syncthreads();
}

cudaError_t launch_neighbour(int blocks, int shared_bytes, volatile NeighbourState* state,
                             cudaStream_t stream) {
  const cudaError_t error = allow_shared_bytes(hold_multiprocessors, shared_bytes);
  if (error != cudaSuccess) return error;
  return launch_kernel(hold_multiprocessors,
                       {.blocks = blocks, .threads = 1024, .shared_bytes = shared_bytes}, stream,
                       state);
}

}  // namespace gemmsweep::kernels::test
