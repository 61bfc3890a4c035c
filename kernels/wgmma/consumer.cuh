// A computing warpgroup: multiplies its 64 rows of each tile, stage by stage.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/wgmma/block.cuh"
#include "kernels/wgmma/block_scales.cuh"
#include "kernels/wgmma/epilogue.cuh"
#include "kernels/wgmma/mma.cuh"
#include "kernels/wgmma/split_k.cuh"

namespace gemmsweep::kernels::wgmma {

template <class T>
inline constexpr bool kRestartsSums = kIsSplit<T> || std::is_same_v<T, E4m3>;

template <class T, int kWidth, Kind kKind>
class Consumer {
  static constexpr bool kFused = has_terms(kKind);
  static constexpr bool kScaled = kKind == Kind::block_scaled;
  static constexpr int kElementBytes = sizeof(T);
  static constexpr int kSums = kWidth / 2;
  static constexpr int kStaggerBlocks = kMinStages - 1;
  static constexpr int kStaggerBarrier = 1 + kMaxConsumers;

 public:
  __device__ Consumer(const Params& params, ptx::Shared base, int index)
      : params_(params),
        index_(index),
        ring_(params.shared, base),
        epilogue_(params, base, index),
        descriptor_a_(low_descriptor(ring_.data(ring_.stage()) + a_offset())),
        descriptor_b_(low_descriptor(ring_.data(ring_.stage()) + params.shared.b_panel)),
        releases_(lane_index() < params.config.cluster_blocks()),
        to_peer_(ptx::in_block(base, releases_ ? lane_index() : 0) - base) {
    // Keeps the compiler from working these out anew for every k-block.
    asm("" : "+r"(descriptor_a_), "+r"(descriptor_b_), "+r"(to_peer_));
  }

  __device__ void run() {
    Turn turn = first_turn<kKind>(params_);
    if (kFused && !turn.exists) return;  // the groups have fewer tiles than they might

#pragma unroll 1
    do {
      Turn next;
      if constexpr (kRestartsSums<T>) {
        next = multiply_restarting(turn);
      } else {
        next = multiply(turn);
      }
      const Origin origin{turn.origin.row + (index_ * kConsumerRows), turn.origin.col,
                          turn.origin.batch, turn.origin.end_col};
      if (turn.job.role == Role::alone || reduce(turn.job, origin)) finish(origin);
      turn = next;
    } while (turn.exists);
    epilogue_.flush();
  }

 private:
  __device__ void finish(const Origin& origin) {
    if constexpr (kFused) {
      const Terms& terms = params_.terms;
      const Corner at =
          SumPlaces(origin, rows_through_registers<T>(params_)).corner(params_, origin);
      if (!kScaled && terms.addend != nullptr) prefetch_addend<kWidth>(params_, origin);
      apply_terms<T, PatternOf<kKind>>(terms, sums_, at);
      with_output_type<T>(terms,
                          [&]<class Out>() { epilogue_.template accept<Out>(sums_, origin); });
    } else {
      apply_output_op<T>(params_, sums_, origin);
      epilogue_.accept(sums_, origin);
    }
  }

  // Whether this warpgroup now holds the sums of the whole split tile.
  __device__ bool reduce(const Job& job, const Origin& origin) {
    const SplitK<T, kSums, kKind> split(params_, job, index_);
    if (job.role == Role::reducer && split.await_helpers()) {
      split.add_to(sums_);
      return true;
    }
    split.hand_in(sums_, job.part, origin);
    return false;
  }

  // Returns the next turn. That, and the last tile's way out, are seen to between the first
  // k-blocks, a little at a time, while the other warpgroup has the tensor cores.
  __device__ Turn multiply(const Turn& turn) {
    if constexpr (std::is_same_v<T, float>) {
      if (!params_.panel_a.k_major) return multiply_registers(turn);
    }
    if constexpr (kFused && kElementBytes == 2 && kWidth > kGroupUnit) {
      if (is_narrow(params_, turn.origin)) return multiply_narrow(turn);
    }
    int left = turn.job.blocks;
#pragma unroll 1
    do {
      const bool first = left == turn.job.blocks;
      with_layout([&]<bool kKMajorA, bool kKMajorB>() {
        issue<T, kKMajorA, kKMajorB>(sums_, ring_.stage(), !first);
      });
      retire(ring_.stage(), !first);
      ring_.advance();
    } while (--left > 0 && epilogue_.step());
    epilogue_.flush();
    const Turn next = next_turn<kKind>(params_, turn);

    // Nothing follows a block's last tile to hide its stores. So the second warpgroup lets the
    // first finish early, and multiplies while that one stores. Slow terms are hidden in the same
    // way, where the ring keeps the first from signalling twice before the second has waited.
    const bool hides_terms =
        kFused && next.job.blocks >= params_.shared.stages &&
        (params_.terms.addend != nullptr || params_.terms.activation == GEMMSWEEP_GELU);
    const bool staggered = (!next.exists || hides_terms) && params_.config.consumers > 1;
    const bool outside = turn.origin.row + (index_ * kConsumerRows) >= params_.c.m;
    int held = staggered && index_ > 0 ? min(left, kStaggerBlocks) : 0;
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) {
      // Rows beyond the edge need no products, and the power is better spent elsewhere.
#pragma unroll 1
      for (; outside && left > held; --left) {
        const Stage stage = ring_.stage();
        stage.await_full();
        ring_.advance();
        retire(stage, true);
      }
      with_layout([&]<bool kKMajorA, bool kKMajorB>() {
        if constexpr (kKind == Kind::tight) {
          ring_.walk_tightly(left - held, [&](const Stage& stage) {
            issue<T, kKMajorA, kKMajorB>(sums_, stage, true);
            retire(stage, true);
          });
          left = held;
        }
#pragma unroll 1
        for (; left > held; --left) issue_next<kKMajorA, kKMajorB>(sums_, true);
      });
      if (pass > 0 || !staggered) break;
      if (index_ == 0) {
        ptx::signal_warpgroup(kStaggerBarrier);
        break;
      }
      ptx::await_warpgroup(kStaggerBarrier);
      held = 0;
    }
    await_products<0>();
    pin(sums_);
    release(in_use_);
    return next;
  }

  // A group's tile with fewer columns takes a narrower instruction. While the last tile's results
  // leave, it goes one k-block at a time.
  __device__ Turn multiply_narrow(const Turn& turn) {
#pragma unroll 1
    for (int done = 0; done < turn.job.blocks;) {
      const int blocks = epilogue_.step() ? 1 : turn.job.blocks - done;
      if (params_.panel_a.k_major) {
        multiply_columns<true>(group_columns(turn.origin), blocks, done > 0);
      } else {
        multiply_columns<false>(group_columns(turn.origin), blocks, done > 0);
      }
      release(in_use_);
      done += blocks;
    }
    epilogue_.flush();
    return next_turn<kKind>(params_, turn);
  }

  template <bool kKMajorA, int kColumns = kWidth - kGroupUnit>
  __device__ void multiply_columns(int columns, int blocks, bool accumulate) {
    if constexpr (kColumns > kGroupUnit) {
      if (columns < kColumns)
        return multiply_columns<kKMajorA, kColumns - kGroupUnit>(columns, blocks, accumulate);
    }
    auto& sums = reinterpret_cast<float (&)[kColumns / 2]>(sums_);
    int block = 0;
#pragma unroll 1
    do {
      const Stage stage = ring_.stage();
      issue<T, kKMajorA, true>(sums, stage, accumulate || block > 0);
      ring_.advance();
      retire(stage, block > 0);
    } while (++block < blocks);
    await_products<0>();
    pin(sums);
  }

  // See restarts_sums(). While one warpgroup adds a piece, the other has the tensor cores.
  __device__ Turn multiply_restarting(const Turn& turn) {
    BlockScales<kWidth> scales;
    const auto start_piece = [&](float (&piece)[kSums]) {
      const Stage stage = ring_.stage();
      issue_next(piece, false);
      if constexpr (kScaled) scales.read(scales_of(params_, ring_, stage), index_);
    };
    start_piece(sums_);
    epilogue_.flush();
    await_products<0>();
    pin(sums_);
    release(in_use_);
    if constexpr (kScaled) {
#pragma unroll
      for (int i = 0; i < kSums; ++i) sums_[i] *= scales.of_sum(i);
    }
#pragma unroll 1
    for (int left = turn.job.blocks - 1; left > 0;) {
      const int end = kIsSplit<T> ? max(left - params_.config.restart_blocks, 0) : left - 1;
      float piece[kSums];
      start_piece(piece);
#pragma unroll 1
      while (--left > end) {
        issue_next(piece, true);
      }
      await_products<0>();
      pin(piece);
      release(in_use_);
#pragma unroll
      for (int i = 0; i < kSums; ++i) sums_[i] += kScaled ? piece[i] * scales.of_sum(i) : piece[i];
    }
    return next_turn<kKind>(params_, turn);
  }

  template <bool kKMajorA = true, bool kKMajorB = true>
  __device__ void issue_next(float (&sums)[kSums], bool accumulate) {
    const Stage stage = ring_.stage();
    issue<std::conditional_t<kIsSplit<T>, __half, T>, kKMajorA, kKMajorB>(sums, stage, accumulate);
    ring_.advance();
    retire(stage, accumulate);
  }

  // The layout is part of the instruction.
  template <class Body>
  __device__ void with_layout(const Body& body) const {
    if constexpr (std::is_same_v<T, float>) {
      body.template operator()<true, true>();
    } else if (params_.panel_b.k_major) {
      params_.panel_a.k_major ? body.template operator()<true, true>()
                              : body.template operator()<false, true>();
    } else {
      params_.panel_a.k_major ? body.template operator()<true, false>()
                              : body.template operator()<false, false>();
    }
  }

  template <class Input, bool kKMajorA, bool kKMajorB, int kCount>
  __device__ void issue(float (&sums)[kCount], const Stage& stage, bool accumulate) const {
    const auto product = [&, first_a = descriptor_a_ + stage.vectors,
                          first_b = descriptor_b_ + stage.vectors](int of_a, int of_b, bool add) {
      const std::uint64_t a = descriptor(first_a, of_a, kKMajorA);
      mma<Input, kKMajorA, kKMajorB>(
          sums, {descriptor(first_b, of_b, kKMajorB),
                 {static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(a >> 32U)},
                 add});
    };
    stage.await_full();
    begin_products();
    // In a split, even slices hold high halves and odd ones low. The small products go first, while
    // truncation costs them nothing.
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice)
      product(slice, kIsSplit<T> ? slice ^ 1 : slice, slice > 0 || accumulate);
    if constexpr (kIsSplit<T>) {
#pragma unroll
      for (int slice = 0; slice < kSlices; slice += 2) product(slice, slice, true);
    }
    commit_products();
  }

  // Frees the stage before the one just issued.
  __device__ void retire(const Stage& issued, bool has_previous) {
    await_products<1>();
    if (has_previous) release(in_use_);
    in_use_ = issued.empty();
  }

  // The other warpgroup has the tensor cores while this one loads its fragments.
  __device__ Turn multiply_registers(const Turn& turn) {
    const int row = register_row(warpgroup_warp(), lane_index());
    const int near = register_source(row, lane_index() % 4);
    const int far = register_source(row, (lane_index() % 4) + 4);
    int block = 0;
#pragma unroll 1
    do {
      const Stage stage = ring_.stage();
      stage.await_full();
      MmaInputs inputs[kSlices];
#pragma unroll
      for (int slice = 0; slice < kSlices; ++slice) {
        const ptx::Shared lines =
            ring_.data(stage) + a_offset() + (slice * slice_stride(false, kElementBytes));
        const uint2 first = ptx::shared_at<uint2>(lines + near);
        const uint2 second = ptx::shared_at<uint2>(lines + far);
        inputs[slice] = {descriptor(descriptor_b_ + stage.vectors, slice, true),
                         {first.x, first.y, second.x, second.y},
                         slice > 0 || block > 0};
      }
      begin_products();
#pragma unroll
      for (const MmaInputs& input : inputs) mma<T, false, true>(sums_, input);
      commit_products();
      await_products<0>();
      release(stage.empty());
      ring_.advance();
    } while (++block < turn.job.blocks);
    pin(sums_);
    return next_turn<kKind>(params_, turn);
  }

  [[nodiscard]] __device__ int a_offset() const { return index_ * kConsumerRows * kLineBytes; }

  // In a cluster, the high bits of an address name the block; a descriptor has no room for them.
  __device__ static std::uint32_t low_descriptor(ptx::Shared panel) {
    return static_cast<std::uint32_t>(descriptor_template()) + ((panel & 0x3ffffU) / kVectorBytes);
  }

  __device__ static std::uint64_t descriptor(std::uint32_t first, int slice, bool k_major) {
    const std::uint32_t low = first + (slice * slice_stride(k_major, kElementBytes) / kVectorBytes);
    return (descriptor_template() >> 32U << 32U) | low;
  }

  // Any block of the cluster may write to this stage next, so a lane tells each.
  __device__ void release(ptx::Shared empty) const {
    ptx::barrier_arrive_remote_if(releases_, empty + to_peer_);
  }

  const Params& params_;
  int index_;
  Ring ring_;
  Epilogue<OutputOf<T>, kWidth, kKind> epilogue_;
  std::uint32_t descriptor_a_, descriptor_b_;  // their low words, for the first stage
  bool releases_;
  ptx::Shared to_peer_;
  ptx::Shared in_use_ = 0;
  float sums_[kSums];
};

}  // namespace gemmsweep::kernels::wgmma
