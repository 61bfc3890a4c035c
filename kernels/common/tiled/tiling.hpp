// How a block of a portable kernel (wmma, mma) is shaped, and how it lays out shared memory.
//
// A block computes one tile of C. It walks along k in steps, each with a panel of A and one of B in
// a stage of shared memory, and loads later stages while its warps multiply the current one.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/arithmetic.hpp"
#include "kernels/shape.hpp"

namespace gemmsweep::kernels::tiled {

// Architectures are values of __CUDA_ARCH__.
inline constexpr int kVolta = 700;
inline constexpr int kTuring = 750;
inline constexpr int kAmpere = 800;

constexpr int first_architecture(gemmsweep_type input) {
  return input == GEMMSWEEP_FLOAT16 || input == GEMMSWEEP_FLOAT32 ? kVolta : kAmpere;
}

// A warp's part of the tile is made of squares with this side.
inline constexpr int kFragmentSide = 16;

enum class Loader : std::uint8_t {
  async,      // cp.async, from Ampere
  prefetch,   // through registers, one step ahead
  realigning  // the same, from operands of any alignment
};

// What keeps the lines of a fragment in different banks. That depends on who reads it.
enum class Banks : std::uint8_t {
  padded,         // WMMA, which cannot follow a swizzle
  swizzled,       // ldmatrix, wherever it applies
  swizzled_volta  // plain loads
};

// One operand's share of a stage: `lines` runs of `line_bytes`, `pitch` bytes apart.
struct Panel {
  int lines, line_bytes, pitch;
  int swizzle_bytes = 0;  // the pieces that change places within a line, if any do

  [[nodiscard]] constexpr int bytes() const { return lines * pitch; }

  // The same piece of this many adjacent lines covers all banks once.
  [[nodiscard]] constexpr int period() const {
    return swizzle_bytes == 0 ? 1 : kLineBytes / swizzle_bytes;
  }

  [[nodiscard]] constexpr int offset(int line, int byte) const {
    const int side_by_side = std::max(kLineBytes / line_bytes, 1);
    return (line * pitch) + (byte ^ ((line & (period() - 1)) / side_by_side * swizzle_bytes));
  }

  // From one swizzled address to another, in at most one instruction. Requires whole periods of
  // lines, and bytes that share no bit with the first place's.
  [[nodiscard]] constexpr std::uint32_t moved(std::uint32_t address, int by_lines,
                                              int by_bytes) const {
    const int within_banks = by_bytes % kLineBytes;
    return (address ^ static_cast<std::uint32_t>(within_banks)) +
           static_cast<std::uint32_t>((by_lines * pitch) + by_bytes - within_banks);
  }
};

// Each family gives these its own shapes. A shallow tile is a thin one for a k of a single step.
enum class TileSize : std::uint8_t { large, square, medium, small, thin, shallow };

struct Tiling {
  TileSize size;
  int m, n;
  int warp_m, warp_n;
  int depth_bytes;  // of k in one stage
  int stages;
  Loader loader;
  int blocks;    // that a multiprocessor's registers must hold at once
  int slowdown;  // the time of a product, for each byte of k, in percent of mma's best
  Banks banks = Banks::padded;

  [[nodiscard]] constexpr bool is_thin() const { return n == kFragmentSide; }
  [[nodiscard]] constexpr int warps() const { return m / warp_m * (n / warp_n); }
  [[nodiscard]] constexpr int threads() const { return warps() * kWarpThreads; }

  // See in_step(). Only a smaller tile loads enough for each product to gain from L1.
  [[nodiscard]] constexpr bool may_use_l1() const {
    return banks == Banks::padded ? m < 256 : size == TileSize::medium;
  }

  [[nodiscard]] constexpr Panel panel(int extent, bool k_major, int element_bytes) const {
    const int lines = k_major ? extent : depth_bytes / element_bytes;
    const int line_bytes = k_major ? depth_bytes : extent * element_bytes;
    if (banks == Banks::padded) {
      return {lines, line_bytes, line_bytes + (k_major ? kVectorBytes : 8 * element_bytes)};
    }
    // Lanes that are served together read 16 bytes of eight lines. Where they have to transpose
    // without ldmatrix, they read 32 bytes of four.
    const bool by_vectors = k_major || (element_bytes == 2 && banks == Banks::swizzled);
    return {lines, line_bytes, line_bytes, by_vectors ? kVectorBytes : kSectorBytes};
  }

  // On its way out, C passes through the same memory: a patch of 16 float columns for each warp.
  [[nodiscard]] constexpr int patch_pitch() const { return warp_m + 4; }
  [[nodiscard]] constexpr int patch_floats() const { return kFragmentSide * patch_pitch(); }

  [[nodiscard]] constexpr int shared_bytes(bool a_k_major, bool b_k_major,
                                           int element_bytes) const {
    const int stage =
        panel(m, a_k_major, element_bytes).bytes() + panel(n, b_k_major, element_bytes).bytes();
    return std::max(stages * stage, warps() * patch_floats() * static_cast<int>(sizeof(float)));
  }
};

}  // namespace gemmsweep::kernels::tiled
