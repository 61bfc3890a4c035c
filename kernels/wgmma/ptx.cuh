// Hopper's barriers, fences and TMA copies. Shared memory is named by 32-bit addresses.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>

namespace gemmsweep::kernels::wgmma::ptx {

using Shared = std::uint32_t;

__device__ inline void barrier_init(Shared barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void barrier_arrive(Shared barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// The same place in block `rank` of the cluster.
__device__ inline Shared in_block(Shared address, int rank) {
  Shared remote = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address), "r"(rank));
  return remote;
}

__device__ inline void barrier_arrive_remote_if(bool wanted, Shared barrier) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p mbarrier.arrive.shared::cluster.b64 _, [%1]; }" ::
          "r"(static_cast<int>(wanted)),
      "r"(barrier)
      : "memory");
}

__device__ inline void barrier_arrive_expecting(Shared barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

__device__ inline void barrier_wait(Shared barrier, int parity) {
  asm volatile(
      "{ .reg .pred passed;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 passed, [%0], %1;\n"
      "@!passed bra again; }" ::"r"(barrier),
      "r"(parity)
      : "memory");
}

// Together these make initialised barriers usable by every block of the cluster.
__device__ inline void cluster_arrive_after_init() {
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed;" ::: "memory");
}
__device__ inline void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

__device__ inline void warpgroup_sync(int id) {
  asm volatile("bar.sync %0, 128;" ::"r"(id) : "memory");
}

// The same barrier, which also tells whether `vote` holds in every thread.
__device__ inline bool warpgroup_all(int id, bool vote) {
  int all = 0;
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %2, 0; bar.red.and.pred p, %1, 128, p; selp.b32 %0, 1, 0, p; "
      "}"
      : "=r"(all)
      : "r"(id), "r"(static_cast<int>(vote))
      : "memory");
  return __all_sync(~0U, all) != 0;  // tells the compiler that the warp agrees
}

// One warpgroup lets another, which waits, go on.
__device__ inline void signal_warpgroup(int id) {
  asm volatile("bar.arrive %0, 256;" ::"r"(id) : "memory");
}
__device__ inline void await_warpgroup(int id) {
  asm volatile("bar.sync %0, 256;" ::"r"(id) : "memory");
}

// TMA copies and wgmma see ordinary stores only after one of these.
__device__ inline void fence_shared_for_async() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
__device__ inline void fence_global_for_async() {
  asm volatile("fence.proxy.async.global;" ::: "memory");
}

// One lane of a converged warp. Unlike a test of the lane's index, this lets the compiler keep the
// operands of TMA copies in uniform registers.
__device__ inline bool elect_one() {
  std::uint32_t elected = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

template <int kRegisters>
__device__ void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(kRegisters));
}
template <int kRegisters>
__device__ void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(kRegisters));
}

__device__ inline std::uint64_t load_acquire(const std::uint64_t* address) {
  std::uint64_t value = 0;
  asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
  return value;
}
__device__ inline void store_release(std::uint64_t* address, std::uint64_t value) {
  asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(value) : "memory");
}
__device__ inline void increment_relaxed(std::uint64_t* address) {
  asm volatile("red.relaxed.gpu.global.add.u64 [%0], 1;" ::"l"(address) : "memory");
}
__device__ inline void add_release(std::uint64_t* address, std::uint64_t amount) {
  asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(address), "l"(amount) : "memory");
}
// Gives the count before. An `add` would be combined across the warp, which then waits for it.
__device__ inline unsigned count_if(bool wanted, void* address) {
  unsigned before = 0;
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %1, 0; @p atom.relaxed.gpu.global.inc.u32 %0, [%2], "
      "0x7fffffff; }"
      : "+r"(before)
      : "r"(static_cast<int>(wanted)), "l"(address));
  return before;
}
__device__ inline std::uint64_t exchange(std::uint64_t* address, std::uint64_t value) {
  asm volatile("atom.acq_rel.gpu.global.exch.b64 %0, [%1], %0;"
               : "+l"(value)
               : "l"(address)
               : "memory");
  return value;
}
__device__ inline void fence_sequential() { asm volatile("fence.sc.gpu;" ::: "memory"); }

__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Where a box starts: the element within a line, the line, and the matrix.
struct Box {
  int element, line, batch;
};

__device__ inline void load_box(Shared to, const CUtensorMap& map, const Box& box, Shared barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
      "l"(&map), "r"(box.element), "r"(box.line), "r"(box.batch), "r"(barrier)
      : "memory");
}

// The same box, at the same address, for every block whose bit is set in `ranks`.
__device__ inline void multicast_box(Shared to, const CUtensorMap& map, const Box& box,
                                     Shared barrier, std::uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
      "l"(&map), "r"(box.element), "r"(box.line), "r"(box.batch), "r"(barrier), "h"(ranks)
      : "memory");
}

__device__ inline void store_box(const CUtensorMap& map, const Box& box, Shared from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(&map),
      "r"(box.element), "r"(box.line), "r"(box.batch), "r"(from)
      : "memory");
}

// Waits until this thread's TMA stores have read their shared memory.
__device__ inline void await_store_reads() {
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::: "memory");
}

__device__ inline void copy_word(Shared to, const void* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory");
}

// Counts as one of the arrivals that the barrier was set up for.
__device__ inline void barrier_arrive_after_copies(Shared barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier) : "memory");
}

__device__ inline void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Stores four 8x8 matrices of 16-bit elements; each lane names where one row goes.
__device__ inline void store_matrices(Shared row, const uint4& matrices) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
               "r"(matrices.x), "r"(matrices.y), "r"(matrices.z), "r"(matrices.w)
               : "memory");
}

// The same by columns.
__device__ inline void store_transposed(Shared column, const uint4& matrices) {
  asm volatile(
      "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(column),
      "r"(matrices.x), "r"(matrices.y), "r"(matrices.z), "r"(matrices.w)
      : "memory");
}

// Global stores without a branch, which would keep neighbouring ones from overlapping.
__device__ inline void store_if(bool wanted, void* address, const uint4& vector) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.v4.b32 [%1], {%2, %3, %4, %5}; }" ::"r"(
          static_cast<int>(wanted)),
      "l"(address), "r"(vector.x), "r"(vector.y), "r"(vector.z), "r"(vector.w));
}
__device__ inline void store_if(bool wanted, void* address, std::uint16_t element) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.b16 [%1], %2; }" ::"r"(
                   static_cast<int>(wanted)),
               "l"(address), "h"(element));
}

__device__ inline void store_if(bool wanted, void* address, std::uint64_t word) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.b64 [%1], %2; }" ::"r"(
                   static_cast<int>(wanted)),
               "l"(address), "l"(word)
               : "memory");
}

template <class T>
__device__ T& shared_at(Shared address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

}  // namespace gemmsweep::kernels::wgmma::ptx
