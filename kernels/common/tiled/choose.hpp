// Ranks the ways to run a product. The estimates need only be rough: they pick what a library
// runs, and the few that the benchmark tries on the card itself.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/common/tiled/choice.hpp"

namespace gemmsweep::kernels::tiled {

// In nanoseconds of an H200, where the constants were fitted. Other cards differ more in pace than
// in proportion.
inline double estimated_time(const Choice& choice, const DeviceLimits& device) {
  constexpr double kProductsRate = 4500;  // elements of C times bytes of k, on one multiprocessor
  constexpr double kStoreRate = 20;       // elements of C, likewise
  constexpr double kBlockLatency = 1800;
  constexpr double kMemoryRate = 35;  // bytes for each multiprocessor; a copy moves them twice
  constexpr double kCopyLatency = 2500;
  constexpr double kAddLatency = 700;
  const Tiling& tiling = choice.tiling;
  const double step_latency = tiling.loader == Loader::realigning ? 570 : 60;
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const auto moving = [&](std::int64_t bytes) {
    return real(bytes) / (kMemoryRate * device.multiprocessors);
  };
  const auto bytes_in = [](const Operand& operand) {
    return operand.batch * operand.lines * operand.length * operand.element_bytes;
  };

  // On the busiest multiprocessor, whose resident blocks hide each other's latency.
  const std::int64_t blocks = ceil_div(choice.tiles() * choice.parts, device.multiprocessors);
  const double k_bytes = real(choice.part_k * choice.a().element_bytes);
  const double work =
      tiling.m * tiling.n * ((k_bytes * tiling.slowdown / 100 / kProductsRate) + (1 / kStoreRate));
  const double latency = kBlockLatency + (k_bytes / tiling.depth_bytes * step_latency);
  const double busy = (real(blocks) * work) + (real(ceil_div(blocks, tiling.blocks)) * latency);
  const double reading = moving(bytes_in(choice.a()) + bytes_in(choice.b()));

  double time = std::cbrt(std::pow(busy, 3) + std::pow(reading, 3));
  if (choice.packing.bytes() > 0) time += kCopyLatency + moving(2 * choice.packing.bytes());
  if (choice.parts > 1) time += kAddLatency + moving(2 * choice.partial_bytes());
  return time;
}

// The best choice for each tile that fits, if it has a chance to win; the likeliest first.
inline std::vector<Choice> likely_choices(const GemmShape& shape, std::span<const Tiling> tilings,
                                          const DeviceLimits& device) {
  constexpr std::size_t kMostChoices = 3;
  constexpr double kMargin = 1.3;
  const auto time = [&](const Choice& choice) { return estimated_time(choice, device); };
  std::vector<Choice> choices;
  for (const Tiling& tiling : tilings) {
    Choice best(shape, tiling);
    if (best.most_shared_bytes() > device.shared_bytes) continue;
    if (tiling.size == TileSize::shallow && best.steps() > 1) continue;
    const std::int64_t tiles = best.tiles();
    // Each count of parts is the most that gives no multiprocessor more than `blocks` blocks.
    for (std::int64_t blocks = 1; blocks <= std::max(tiling.blocks, 3); ++blocks) {
      const Choice split(shape, tiling,
                         std::max<std::int64_t>(blocks * device.multiprocessors / tiles, 1));
      const bool fits = static_cast<double>(split.workspace_bytes()) <= workspace_limit(shape);
      if (fits && time(split) < time(best)) best = split;
    }
    choices.push_back(best);
  }
  std::ranges::stable_sort(choices, {}, time);
  while (choices.size() > kMostChoices ||
         (choices.size() > 1 && time(choices.back()) > kMargin * time(choices.front()))) {
    choices.pop_back();
  }
  return choices;
}

}  // namespace gemmsweep::kernels::tiled
