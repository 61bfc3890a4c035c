// Picks a configuration for a problem: the cheapest, by the cost model, of all that are compiled.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/wgmma/config.hpp"
#include "kernels/wgmma/cost.hpp"

namespace gemmsweep::kernels::wgmma {

// The realigning loader is slow for each k-block and repeats its work for each tile, but saves a
// launch and a pass through memory.
inline std::optional<Config> realigning_config(const GemmShape& shape, const DeviceLimits& device) {
  if (bytes_of(shape.input) != 2 || is_fused(shape) || k_blocks(shape) > 2 ||
      packing_for(shape, false).bytes() == 0) {
    return std::nullopt;
  }
  Config config{
      .consumers = 1, .width = kWidthsRealigning.front(), .realigning = true, .split = {}};
  if (tile_count(shape, config) <= device.multiprocessors) return config;
  config.width = kWidthsRealigning.back();
  const bool thin = std::min(shape.m, shape.n) <= config.width;
  return thin || tile_count(shape, config) <= device.multiprocessors ? std::optional(config)
                                                                     : std::nullopt;
}

// The split into `parts` pieces with which reducers and helpers end together, if there is one.
inline std::optional<Split> balanced_split(const Schedule& unsplit, int workers, int parts,
                                           double overhead_blocks) {
  const int spare = workers - unsplit.tail_tiles;
  if (unsplit.tail_tiles == 0 || (parts > 1 && unsplit.tail_tiles * parts > spare))
    return std::nullopt;
  const int turns = ceil_div(unsplit.tail_tiles * parts, spare);
  const auto blocks =
      static_cast<int>((unsplit.k_blocks - (turns * overhead_blocks)) / (parts + turns));
  return blocks > 0 ? std::optional(Split{parts, blocks}) : std::nullopt;
}

inline constexpr int kOverlapRate = 5500;

// Fills in what follows from the tile.
inline Config with_policies(const GemmShape& shape, Config config, const DeviceLimits& device) {
  const std::int64_t waves = ceil_div(tile_count(shape, config), resident_workers(config, device));
  const bool restarts = restarts_sums(shape.input);
  const bool power_bound =
      waves >= 3 && config.consumers == kMaxConsumers && config.width >= (restarts ? 128 : 208);
  if (config.width == kNarrowest && bytes_of(shape.input) == 2 && !is_fused(shape)) {
    // Many tiny tiles are bound by the latency from one to the next, which a second block hides.
    // With a B that is not k-major, two consumers would leave each block too few stages.
    const bool crowded = config.cluster_blocks() == 1 && waves >= 4 && k_blocks(shape) <= 8 &&
                         (!shape.trans_b || config.consumers == 1);
    config.blocks_per_multiprocessor = crowded ? 2 : 1;
    config.tight = crowded || (config.consumers == 1 && k_blocks(shape) > 12);
  }
  // Wide tiles have time for the zeros, which then cost less power than stale data.
  config.trim_edges = !power_bound || waves < 4 || config.cluster_m == 1;
  // A kernel with two sets of sums, or with terms, has no registers left for packing.
  const bool overlaps = waves >= 2 && config.consumers == kMaxConsumers &&
                        config.width >= kNarrowestPacking && !restarts && !is_fused(shape) &&
                        shape.k >= 1024 && packing_for(shape, false).bytes() > 0;
  config.overlap_rate = overlaps ? kOverlapRate : 0;
  // Neighbouring blocks share their way to L2, so they should share tiles of the larger operand,
  // which has the fewest readers; and a pair should not lie across their order.
  const bool few_columns = waves == 1 || shape.n <= 1024;
  config.columns_first = few_columns && !overlaps && config.cluster_m == 1 &&
                         (config.cluster_n == 2 ? shape.m != shape.n : shape.n < shape.m);
  // It takes this long for blocks to drift further apart than L2 remembers.
  config.wave_barrier = power_bound && k_blocks(shape) >= 48 && waves * k_blocks(shape) >= 1800;
  // Over a long k, fewer pieces lose less in their float32 sum than longer ones do by truncation.
  config.restart_blocks = shape.input == GEMMSWEEP_FLOAT32 && shape.k >= 1024 ? 2 : 1;
  return config;
}

inline std::vector<Config> tile_choices(const GemmShape& shape) {
  std::vector<Config> tiles;
  for (int consumers = 1; consumers <= kMaxConsumers; ++consumers) {
    for (const int width : widths_for(shape)) {
      for (const auto& [high, wide] : {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}}) {
        tiles.push_back({.consumers = consumers,
                         .width = width,
                         .cluster_m = high,
                         .cluster_n = wide,
                         .split = {}});
      }
    }
  }
  return tiles;
}

// Calls visit(config, cycles) for every candidate.
template <class Visit>
void for_each_candidate(const GemmShape& shape, const DeviceLimits& device,
                        const CostConstants& costs, const Visit& visit) {
  for (const Config& tile : tile_choices(shape)) {
    if (resident_workers(tile, device) == 0) continue;
    const Config config = with_policies(shape, tile, device);
    const int workers = resident_workers(config, device);
    // Over a long product, sharing the wider panel saves more power than the model knows.
    if (config.wave_barrier && config.cluster_m == 1) continue;
    const Geometry geometry(shape, config, workers);
    const CostModel model(shape, config, geometry, costs);
    visit(config, model.total());
    for (int parts = 1; parts < workers; parts += 1 + (parts / 24 * 4)) {
      const auto split =
          balanced_split(geometry.schedule, workers, parts, model.partial_store() / model.block());
      if (!split) break;
      Config shared = config;
      shared.split = *split;
      const Geometry divided(shape, shared, workers);
      if (static_cast<double>(divided.workspace_bytes) > workspace_limit(shape)) break;
      visit(shared, CostModel(shape, shared, divided, costs).total());
    }
  }
}

// The groups' sizes are unknown here, so a tile has room for twice their average. The blocks of a
// pair share B's panel. But clusters drift apart, so each reads A from memory for itself, and where
// a group has about a pair's columns it saves more to share that.
inline Config grouped_config(const GemmShape& shape, const DeviceLimits& device) {
  const std::int64_t average = shape.n / shape.groups;
  const auto widths = widths_for(shape);
  const auto roomy = std::ranges::lower_bound(widths, 2 * average);
  Config config{.width = roomy != widths.end() ? *roomy : widths.back(), .split = {}};
  if (config.width < 128 || device.pairs == 0) return config;
  if (2 * average > 3 * config.width && average < 3 * config.width) {
    config.cluster_n = 2;
  } else if (shape.m > config.height()) {
    config.cluster_m = 2;
  }
  return config;
}

// Where mma's thin tiles are faster. A tiny C with a long k has so many parts that one block takes
// long to add them, and with a tiny n and k a stage is mostly zeros.
inline bool leaves_to_mma(const GemmShape& shape, const Config& config) {
  if (bytes_of(shape.input) != 2 || shape.groups > 0) return false;
  const bool tiny_c = shape.m * shape.n <= 128 * 128 / shape.batch;
  return (tiny_c && config.split.parts > 1) || (shape.m >= 8192 && shape.n <= 16 && shape.k <= 32);
}

inline Config choose_config(const GemmShape& shape, const DeviceLimits& device,
                            const CostConstants& costs = {}) {
  if (shape.groups > 0) return grouped_config(shape, device);
  if (const auto config = realigning_config(shape, device)) return *config;
  Config best;
  double least = std::numeric_limits<double>::infinity();
  for_each_candidate(shape, device, costs, [&](const Config& config, double cycles) {
    if (cycles >= least) return;
    least = cycles;
    best = config;
  });
  return best;
}

}  // namespace gemmsweep::kernels::wgmma
