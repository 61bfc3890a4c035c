// The tiles of the mma kernel on each architecture.
#pragma once

#include <vector>

#include "kernels/common/tiled/tiling.hpp"

namespace gemmsweep::kernels::mma {

using tiled::TileSize;

constexpr tiled::Tiling ampere_tiling(TileSize size, bool split) {
  using enum tiled::Loader;
  // size; tile; a warp's part; bytes of k and stages; loader; blocks; slowdown
  if (size == TileSize::thin) return {size, 64, 16, 32, 16, 128, 4, async, 5, split ? 360 : 320};
  if (size == TileSize::shallow) return {size, 64, 16, 32, 16, 64, 2, async, 12, 400};
  // A split's fragments take twice the registers, so its warps have half the columns.
  if (split) {
    if (size == TileSize::square) return {size, 128, 128, 64, 32, 128, 3, async, 1, 170};
    if (size == TileSize::medium) return {size, 128, 64, 64, 32, 128, 3, async, 2, 178};
    return {size, 64, 64, 32, 32, 128, 3, async, 2, 220};
  }
  if (size == TileSize::large) return {size, 256, 128, 64, 64, 64, 4, async, 1, 100};
  if (size == TileSize::square) return {size, 128, 128, 64, 64, 128, 3, async, 2, 112};
  if (size == TileSize::medium) return {size, 128, 64, 64, 32, 128, 3, async, 2, 132};
  return {size, 64, 64, 32, 16, 128, 2, realigning, 2, 265};
}

constexpr tiled::Tiling tiling_for(TileSize size, int architecture, bool split) {
  tiled::Tiling tiling = ampere_tiling(size, split);
  tiling.banks =
      architecture < tiled::kTuring ? tiled::Banks::swizzled_volta : tiled::Banks::swizzled;
  if (architecture < tiled::kAmpere && tiling.loader == tiled::Loader::async) {
    tiling.stages = 2;
    // More of k would not fit the registers.
    if (size == TileSize::square || (split && size == TileSize::medium)) tiling.depth_bytes = 64;
    tiling.loader = tiled::Loader::prefetch;
  }
  return tiling;
}

constexpr bool has_tile(TileSize size, int architecture, bool split) {
  if (size == TileSize::shallow) return !split && architecture >= tiled::kAmpere;
  if (split) return size != TileSize::large;
  return size != TileSize::square || architecture != tiled::kTuring;  // it spills with CUDA 12
}

inline std::vector<tiled::Tiling> tilings(int architecture, bool split) {
  using enum TileSize;
  std::vector<tiled::Tiling> all;
  for (const TileSize size : {large, square, medium, small, thin, shallow}) {
    if (has_tile(size, architecture, split)) all.push_back(tiling_for(size, architecture, split));
  }
  return all;
}

}  // namespace gemmsweep::kernels::mma
