// Picks a configuration for a problem: the cheapest, by the cost model, of all that are compiled.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "kernels/wgmma/config.hpp"
#include "kernels/wgmma/cost.hpp"

namespace gemmsweep::kernels::wgmma {

// How many clusters of one, two and four blocks run at once.
struct Machine {
  int blocks, pairs, quads;

  [[nodiscard]] constexpr int workers(const Config& config) const {
    if (config.cluster_blocks() == 1) return blocks;
    return config.cluster_blocks() == 2 ? pairs : quads;
  }
};

// The realigning loader is slow for each k-block and repeats its work for each tile, but saves a
// launch and a pass through memory.
inline std::optional<Config> realigning_config(const GemmShape& shape, const Machine& machine) {
  if (shape.element == Element::tf32 || k_blocks(shape) > 2 ||
      staging_for(shape, false).bytes() == 0) {
    return std::nullopt;
  }
  Config config{
      .consumers = 1, .width = kWidthsRealigning.front(), .realigning = true, .split = {}};
  if (tile_count(shape, config) <= machine.blocks) return config;
  config.width = kWidthsRealigning.back();
  const bool thin = std::min(shape.m, shape.n) <= config.width;
  return thin || tile_count(shape, config) <= machine.blocks ? std::optional(config) : std::nullopt;
}

// The split into `parts` pieces with which owners and helpers end together, if there is one.
inline std::optional<Split> balanced_split(const Schedule& unsplit, int workers, int parts,
                                           double handover_blocks) {
  const int spare = workers - unsplit.tail_tiles;
  if (unsplit.tail_tiles == 0 || (parts > 1 && unsplit.tail_tiles * parts > spare))
    return std::nullopt;
  const int turns = ceil_div(unsplit.tail_tiles * parts, spare);
  const auto blocks =
      static_cast<int>((unsplit.k_blocks - (turns * handover_blocks)) / (parts + turns));
  return blocks > 0 ? std::optional(Split{parts, blocks}) : std::nullopt;
}

// Fills in what follows from the tile.
inline Config with_policies(const GemmShape& shape, Config config, const Machine& machine) {
  const std::int64_t rounds = ceil_div(tile_count(shape, config), machine.workers(config));
  const bool power_bound = rounds >= 3 && config.consumers == kMaxConsumers && config.width >= 208;
  // Wide tiles have time for the zeros, which then cost less power than stale data.
  config.trim_edges = !power_bound || rounds < 4 || config.cluster_m == 1;
  // The spare warps keep up only where a round needs little new data for its work.
  config.overlap_copies = power_bound && std::min({shape.m, shape.n, shape.k}) >= 2048 &&
                          staging_for(shape, false).bytes() > 0;
  // It takes this long for blocks to drift further apart than L2 remembers.
  config.paced = power_bound && k_blocks(shape) >= 48 && rounds * k_blocks(shape) >= 1800;
  return config;
}

inline std::vector<Config> tile_choices(Element element) {
  const std::span<const int> widths = element == Element::tf32 ? std::span<const int>(kWidthsTf32)
                                                               : std::span<const int>(kWidths16Bit);
  std::vector<Config> tiles;
  for (int consumers = 1; consumers <= kMaxConsumers; ++consumers) {
    for (const int width : widths) {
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
void for_each_candidate(const GemmShape& shape, const Machine& machine, const Visit& visit) {
  for (const Config& tile : tile_choices(shape.element)) {
    const int workers = machine.workers(tile);
    if (workers == 0) continue;
    const Config config = with_policies(shape, tile, machine);
    // Over a long product, sharing the wider panel saves more power than the model knows.
    if (config.paced && config.cluster_m == 1) continue;
    const Geometry geometry(shape, config, workers);
    const CostModel model(shape, config, geometry);
    visit(config, model.total());
    for (int parts = 1; parts <= kMostParts; ++parts) {
      const auto split =
          balanced_split(geometry.schedule, workers, parts, model.handover() / model.block());
      if (!split) break;
      Config shared = config;
      shared.split = *split;
      const Geometry divided(shape, shared, workers);
      if (static_cast<double>(divided.scratch_bytes) > padded_operand_bytes(shape)) break;
      visit(shared, CostModel(shape, shared, divided).total());
    }
  }
}

inline Config choose_config(const GemmShape& shape, const Machine& machine) {
  if (const auto config = realigning_config(shape, machine)) return *config;
  Config best;
  double least = std::numeric_limits<double>::infinity();
  for_each_candidate(shape, machine, [&](const Config& config, double cycles) {
    if (cycles >= least) return;
    least = cycles;
    best = config;
  });
  return best;
}

}  // namespace gemmsweep::kernels::wgmma
