// What all warps of a block share: its place in the grid, and the ring of pipeline stages.
#pragma once

#include "kernels/wgmma/params.hpp"
#include "kernels/wgmma/ptx.cuh"

namespace gemmsweep::kernels::wgmma {

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % kWarpThreads); }
__device__ inline int warpgroup_thread() {
  return static_cast<int>(threadIdx.x % kWarpgroupThreads);
}
__device__ inline int warpgroup_warp() { return warpgroup_thread() / kWarpThreads; }

// Tells the compiler that a value is the same across the warp.
__device__ inline int uniform(int value) { return __shfl_sync(~0U, value, 0); }
__device__ inline int warpgroup_index() {
  return uniform(static_cast<int>(threadIdx.x / kWarpgroupThreads));
}

// A cluster is one or two blocks along x (rows) and along y (columns), or the other way round with
// `columns_first`. The grid is one cluster for each worker, along z; or, if each has one tile, it
// has the shape of C.
__device__ inline int block_row(const Config& config) {
  return static_cast<int>(config.columns_first ? blockIdx.y : blockIdx.x);
}
__device__ inline int block_col(const Config& config) {
  return static_cast<int>(config.columns_first ? blockIdx.x : blockIdx.y);
}
__device__ inline int rank_row(const Config& config) {
  return block_row(config) & (config.cluster_m - 1);
}
__device__ inline int rank_col(const Config& config) {
  return block_col(config) & (config.cluster_n - 1);
}
__device__ inline int cluster_rank(const Config& config) {
  return rank_row(config) + (rank_col(config) * config.cluster_m);
}
__device__ inline unsigned grid_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
__device__ inline int worker_index() { return static_cast<int>(blockIdx.z); }

__device__ inline ptx::Shared shared_base() {
  extern __shared__ __align__(1024) char swizzled_shared[];
  return static_cast<ptx::Shared>(
      uniform(static_cast<int>(__cvta_generic_to_shared(swizzled_shared))));
}

// The first element of this block's part of a cluster's tile.
struct Origin {
  int row, col, batch;
  int end_col;  // of C, or of the tile if it is a group's; only a fused kernel reads it
};

// This block's work in one wave of the schedule.
struct Turn {
  int wave;
  bool exists;
  Job job;
  Origin origin;
  Group group{};  // its index is A's matrix, where there are groups

  // Every other wave runs k backwards, and so starts on what L2 still holds.
  [[nodiscard]] __device__ bool backwards() const { return (wave & 1) != 0; }
  [[nodiscard]] __device__ int direction() const { return backwards() ? -1 : 1; }
  [[nodiscard]] __device__ int first_block() const {
    return job.first_block + (backwards() ? job.blocks - 1 : 0);
  }
};

__device__ inline Origin origin_of(const Params& params, const TilePosition& tile) {
  const Config& config = params.config;
  return {((tile.row * config.cluster_m) + rank_row(config)) * config.height(),
          ((tile.col * config.cluster_n) + rank_col(config)) * config.width, tile.batch,
          params.c.n};
}

__device__ inline Turn turn_of(const Params& params, int wave) {
  if (!params.schedule.has_job(worker_index(), wave)) return {wave, false, {}, {}};
  const Job job = params.schedule.job(worker_index(), wave);
  return {wave, true, job, origin_of(params, params.order.locate(job.tile))};
}

// `group` is that of the worker's last tile.
__device__ inline Turn grouped_turn(const Params& params, int wave, Group group) {
  const int tile = (wave * params.schedule.workers) + worker_index();
  if (!params.groups.seek(group, tile)) return {wave, false, {}, {}};
  const GroupTile at = params.groups.locate(group, tile);
  const int share =
      round_up(ceil_div(at.end_col - at.first_col, params.config.cluster_n), kGroupUnit);
  const int col = min(at.first_col + (rank_col(params.config) * share), at.end_col);
  const Origin origin{origin_of(params, {at.row, 0, 0}).row, col, 0, min(col + share, at.end_col)};
  return {wave, true, {tile, 0, params.schedule.k_blocks, Role::alone, 0}, origin, group};
}

// Small problems cannot afford the schedule's arithmetic before their first load.
template <Kind kKind = Kind::plain>
__device__ Turn first_turn(const Params& params) {
  if (kKind == Kind::fused && params.groups.count() > 0)
    return grouped_turn(params, 0, Group::before_first());
  if (!params.one_tile_each) return turn_of(params, 0);
  return {
      0,
      true,
      {0, 0, params.schedule.k_blocks, Role::alone, 0},
      {block_row(params.config) * params.config.height(),
       block_col(params.config) * params.config.width, static_cast<int>(blockIdx.z), params.c.n}};
}

template <Kind kKind = Kind::plain>
__device__ Turn next_turn(const Params& params, const Turn& turn) {
  if (kKind == Kind::fused && params.groups.count() > 0)
    return grouped_turn(params, turn.wave + 1, turn.group);
  return params.one_tile_each ? Turn{} : turn_of(params, turn.wave + 1);
}

// The columns that a group's tile loads and multiplies.
__device__ inline int group_columns(const Origin& origin) {
  return round_up(origin.end_col - origin.col, kGroupUnit);
}

__device__ inline bool is_narrow(const Params& params, const Origin& origin) {
  return params.groups.count() > 0 && group_columns(origin) < params.config.width;
}

// One stage of the ring. It has a barrier that opens when it is full, and one that opens when every
// computing warp of the cluster has done reading it.
struct Stage {
  ptx::Shared full;
  int vectors;  // from the first stage's data to this one's
  int lap;

  [[nodiscard]] __device__ ptx::Shared empty() const { return full + kBarrierBytes; }
  __device__ void await_full() const { ptx::barrier_wait(full, lap); }
  __device__ void await_empty() const { ptx::barrier_wait(empty(), lap ^ 1); }
};

// A position in the ring.
class Ring {
 public:
  __device__ Ring(const SharedLayout& layout, ptx::Shared base, int stage = 0)
      : layout_(layout), base_(base), stage_(stage) {}

  [[nodiscard]] __device__ Stage stage() const {
    return {base_ + (stage_ * 2 * kBarrierBytes), stage_ * (layout_.stage_bytes >> 4), lap_};
  }
  [[nodiscard]] __device__ ptx::Shared data(const Stage& stage) const {
    return base_ + layout_.first_stage + (stage.vectors * kVectorBytes);
  }

  __device__ void advance(int stages = 1) {
    stage_ += stages;
    if (stage_ >= layout_.stages) {
      stage_ = stages == 1 ? 0 : stage_ - layout_.stages;
      lap_ ^= 1;
    }
  }

  // Visits the next `count` stages. The latency of a step's arithmetic can set the pace, so the
  // inner loop only adds, and leaves the ring's end to the outer one.
  template <class Visit>
  __device__ void walk_tightly(int count, const Visit& visit) {
#pragma unroll 1
    while (count > 0) {
      const int run = min(count, layout_.stages - stage_);
      Stage next = stage();
      int left = run;
#pragma unroll 1
      do {
        visit(next);
        next.full += 2 * kBarrierBytes;
        next.vectors += layout_.stage_bytes >> 4;
      } while (--left > 0);
      count -= run;
      advance(run);
    }
  }

 private:
  const SharedLayout& layout_;
  ptx::Shared base_;
  int stage_;
  int lap_ = 0;
};

// Called by each warp of one warpgroup, before await_barriers().
__device__ inline void init_barriers(const Params& params, ptx::Shared base, int warp,
                                     int filling_arrivals) {
  constexpr int kStagesPerWarp = kMaxStages / kWarpgroupWarps;
  const Config& config = params.config;
  if (!ptx::elect_one()) return;
#pragma unroll
  for (int i = 0; i < kStagesPerWarp; ++i) {
    const Stage stage = Ring(params.shared, base, (warp * kStagesPerWarp) + i).stage();
    ptx::barrier_init(stage.full, filling_arrivals);
    ptx::barrier_init(stage.empty(), config.cluster_blocks() * config.consumers * kWarpgroupWarps);
  }
}

// Called by every warp, each from its own branch.
__device__ inline void await_barriers(const Config& config) {
  if (config.cluster_blocks() > 1) ptx::cluster_arrive_after_init();
  asm volatile("barrier.sync 0;" ::: "memory");
  if (config.cluster_blocks() > 1) ptx::cluster_wait();
}

}  // namespace gemmsweep::kernels::wgmma
