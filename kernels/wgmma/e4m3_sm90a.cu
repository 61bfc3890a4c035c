#include "kernels/wgmma/kernel.cuh"

namespace gemmsweep::kernels::wgmma {

Kernel e4m3_kernel(const Config& config, bool fused) {
  if (fused) return kernel_for<E4m3, kWidthsFusedFp8, Kind::fused>(config.width);
  return kernel_for<E4m3, kWidthsRestarting>(config.width);
}

Kernel block_scaled_kernel(const Config& config) {
  return kernel_for<E4m3, kWidthsBlockScaled, Kind::block_scaled>(config.width);
}

}  // namespace gemmsweep::kernels::wgmma
