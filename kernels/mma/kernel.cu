// A tensor-core GEMM on the mma.sync instructions, for Volta and everything since.
//
// Unlike WMMA they say which lane holds which element (lanes.hpp). So shared memory is swizzled
// instead of padded, and every fragment takes the fewest loads that the architecture allows.
#include "kernels/common/tiled/block.cuh"
#include "kernels/common/tiled/plan.hpp"
#include "kernels/mma/tiling.hpp"
#include "kernels/mma/warp_tile.cuh"

namespace gemmsweep::kernels::mma {

template <TileSize kSize>
struct Sized {
  template <class T>
  static constexpr tiled::Tiling kTiling = tiling_for(kSize, tiled::kArchitecture, kIsSplit<T>);
};
struct Tile256x128 : Sized<TileSize::large> {};
struct Tile128x128 : Sized<TileSize::square> {};
struct Tile128x64 : Sized<TileSize::medium> {};
struct Tile64x64 : Sized<TileSize::small> {};
struct Tile64x16 : Sized<TileSize::thin> {};
struct Shallow64x16 : Sized<TileSize::shallow> {};

template <class T, class Tile, class Layout>
__global__ void __launch_bounds__(Tile::template kTiling<T>.threads(),
                                  Tile::template kTiling<T>.blocks)
    mma_gemm([[maybe_unused]] const __grid_constant__ tiled::Params params) {
  constexpr tiled::Tiling kTiling = Tile::template kTiling<T>;
  if constexpr (tiled::kHasType<T> && has_tile(kTiling.size, tiled::kArchitecture, kIsSplit<T>)) {
    tiled::compute_tile<WarpTile, T, kTiling, Layout>(params);
  }
}

namespace {

template <class T, class Layout>
struct Lookup {
  static tiled::Kernel find(TileSize size) {
    if (size == TileSize::thin) return mma_gemm<T, Tile64x16, Layout>;
    if (size == TileSize::small) return mma_gemm<T, Tile64x64, Layout>;
    if (size == TileSize::medium) return mma_gemm<T, Tile128x64, Layout>;
    if constexpr (!kIsSplit<T>) {
      if (size == TileSize::shallow) return mma_gemm<T, Shallow64x16, Layout>;
      if (size == TileSize::large) return mma_gemm<T, Tile256x128, Layout>;
    }
    return mma_gemm<T, Tile128x128, Layout>;
  }
};

}  // namespace

tiled::Instances instances() { return {tilings, tiled::find_instance<Lookup>}; }

std::string refusal(const GemmShape& shape, const DeviceLimits& device) {
  return tiled::refusal("mma", shape, device);
}

std::unique_ptr<GemmPlan> plan(const GemmShape& shape, const DeviceLimits& device) {
  return tiled::plan(instances(), shape, device);
}

}  // namespace gemmsweep::kernels::mma
