// One way to run a product on a portable kernel: the tile, the copies that it needs, and the parts
// of k.
#pragma once

#include <cstdint>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/operand.hpp"
#include "kernels/common/tiled/tiling.hpp"
#include "kernels/shape.hpp"

namespace gemmsweep::kernels::tiled {

constexpr Copy copy_for(const Operand& operand, const Tiling& tiling) {
  const bool readable = tiling.loader == Loader::realigning || operand.aligned_to(kVectorBytes);
  return readable ? Copy::none : Copy::realign;
}

// Whether each line starts as far into a sector as its place in shared memory does. For any
// other line, a cp.async that bypasses L1 fetches every sector twice.
constexpr bool in_step(const Operand& operand, const Tiling& tiling) {
  const int element = operand.element_bytes;
  const int pitch = tiling.panel(tiling.m, operand.k_major, element).pitch;
  return ((operand.ld * element) - pitch) % kSectorBytes == 0 &&
         (operand.batch == 1 || operand.batch_stride * element % kSectorBytes == 0);
}

constexpr bool either_in_step(const Packing& packing, const Tiling& tiling) {
  return in_step(packing.a.packed, tiling) || in_step(packing.b.packed, tiling);
}

// Gives a copy a pitch that is in step, if its padding has room for one.
constexpr void bring_in_step(PackedOperand& operand, const Tiling& tiling) {
  if (operand.copy == Copy::none || tiling.loader != Loader::async) return;
  const int vector = kVectorBytes / operand.packed.element_bytes;
  for (Operand tighter = operand.packed; tighter.ld >= tighter.length; tighter.ld -= vector) {
    tighter.batch_stride = tighter.ld * tighter.lines;
    if (!in_step(tighter, tiling)) continue;
    operand.packed = tighter;
    return;
  }
}

constexpr Packing packing_for(const GemmShape& shape, const Tiling& tiling) {
  if (shape.input == GEMMSWEEP_FLOAT32) return {shape, Copy::split, Copy::split};
  Packing packing(shape, copy_for(operand_a(shape), tiling), copy_for(operand_b(shape), tiling));
  bring_in_step(packing.a, tiling);
  bring_in_step(packing.b, tiling);
  return packing;
}

struct Choice {
  Tiling tiling;
  Packing packing;
  // Whether the kernel computes the transpose of C, which lets one thin tile serve both sides.
  bool transposed;
  std::int64_t part_k, parts;

  // Parts are whole steps, so there may be fewer than were wanted.
  constexpr Choice(const GemmShape& shape, const Tiling& tile, std::int64_t wanted_parts = 1)
      : tiling(tile),
        packing(packing_for(shape, tile)),
        transposed(tile.is_thin() && shape.m < shape.n),
        part_k(round_up(ceil_div(packing.a.packed.k(), wanted_parts),
                        tile.depth_bytes / bytes_of(shape.input))),
        parts(ceil_div(packing.a.packed.k(), part_k)) {}

  // The operands as the kernel reads them.
  [[nodiscard]] constexpr const Operand& a() const {
    return transposed ? packing.b.packed : packing.a.packed;
  }
  [[nodiscard]] constexpr const Operand& b() const {
    return transposed ? packing.a.packed : packing.b.packed;
  }

  [[nodiscard]] constexpr std::int64_t tile_rows() const {
    return ceil_div(a().extent(), tiling.m);
  }
  [[nodiscard]] constexpr std::int64_t tile_cols() const {
    return ceil_div(b().extent(), tiling.n);
  }
  [[nodiscard]] constexpr std::int64_t tiles() const {
    return tile_rows() * tile_cols() * a().batch;
  }

  [[nodiscard]] constexpr std::int64_t steps() const {
    return part_k * a().element_bytes / tiling.depth_bytes;
  }

  [[nodiscard]] constexpr int most_shared_bytes() const {
    return tiling.shared_bytes(a().k_major, b().k_major, a().element_bytes);
  }

  // A short k leaves room for more blocks. Fragments are read one stage beyond the last step.
  [[nodiscard]] constexpr int shared_bytes() const {
    Tiling used = tiling;
    used.stages = clamp_count(steps() + 1, tiling.stages);
    return used.shared_bytes(a().k_major, b().k_major, a().element_bytes);
  }

  // The partial sums follow the copies in the workspace.
  [[nodiscard]] constexpr std::int64_t partial_rows() const { return round_up(a().extent(), 4); }
  [[nodiscard]] constexpr std::int64_t partial_bytes() const {
    return parts == 1 ? 0 : parts * a().batch * b().extent() * partial_rows() * 4;
  }
  [[nodiscard]] constexpr std::int64_t workspace_bytes() const {
    return packing.bytes() + partial_bytes();
  }
};

}  // namespace gemmsweep::kernels::tiled
