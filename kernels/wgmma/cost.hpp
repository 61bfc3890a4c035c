// A model of how long a configuration takes, in clock cycles, good enough to rank them.
//
// Its terms are the hardware's limits. Its constants were fitted to an H100's and an H200's times
// for squares, layers and random shapes; they hold no sizes.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "kernels/wgmma/geometry.hpp"

namespace gemmsweep::kernels::wgmma {

// Like the largest, but limits that are nearly equal get in each other's way.
inline double soft_max(std::initializer_list<double> limits) {
  double sum = 0;
  for (const double limit : limits) sum += limit * limit * limit * limit;
  return std::sqrt(std::sqrt(sum));
}

// What a line of an operand costs L2, against a whole cache line that runs along k.
inline double line_weight(const StagedOperand& operand) {
  if (operand.copy != Copy::none) return 1.9;  // freshly written, it loads more slowly
  if (operand.staged.aligned_to(kLineBytes)) return operand.staged.k_major ? 1 : 1.3;
  return operand.staged.aligned_to(kSectorBytes) ? 1.77 : 2.77;
}

class CostModel {
 public:
  CostModel(const GemmShape& shape, const Config& config, const Geometry& geometry)
      : shape_(shape),
        config_(config),
        geometry_(geometry),
        area_(config.consumers * config.width),
        blocks_(geometry.schedule.workers * config.cluster_blocks()),
        lines_a_(static_cast<double>(geometry.a.bytes()) / kLineBytes),
        lines_b_(static_cast<double>(geometry.b.bytes()) / kLineBytes),
        requests_a_(lines_a_ / config.cluster_n * line_weight(geometry.staging.a)),
        requests_b_(lines_b_ / config.cluster_m * line_weight(geometry.staging.b)) {
    if (!geometry.b.k_major && config.width % 64 != 0) requests_b_ *= 1.28;  // boxes overlap
  }

  // One k-block: the tensor cores, the way into shared memory, and L2 for one block and for all.
  [[nodiscard]] double block() const {
    const bool waits_for_fragments = is_tf32() && !geometry_.a.k_major && config_.consumers == 1;
    const double of_all = ((requests_a_ * inside(shape_.m, config_.cluster_height())) +
                           (requests_b_ * inside(shape_.n, config_.cluster_width()))) *
                          blocks_ / kFittedBlocks;
    return soft_max({(2 * area_) + (waits_for_fragments ? 120 : 0), 1.92 * (lines_a_ + lines_b_),
                     (0.81 * (requests_a_ + requests_b_)) + (0.62 * of_all)});
  }

  // A helper hands its sums over.
  [[nodiscard]] double handover() const { return 1300 + (9.2 * area_); }

  [[nodiscard]] double total() const {
    return soft_max({throttled(busiest_block()), memory()}) + launch();
  }

 private:
  static constexpr double kFittedBlocks = 132;

  // The share of the tiles that lies in the matrix.
  static double inside(std::int64_t extent, int tile) {
    return static_cast<double>(extent) / static_cast<double>(round_up(extent, tile));
  }

  [[nodiscard]] bool is_tf32() const { return shape_.element == Element::tf32; }

  [[nodiscard]] double launch() const {
    const int cluster = config_.cluster_blocks();
    return (8 * blocks_) + (cluster == 2 ? 900 : 0) + (cluster == 4 ? 620 : 0);
  }

  [[nodiscard]] double busiest_block() const {
    const Schedule& schedule = geometry_.schedule;
    const double store_16_bit = stores_by_tensor_copy(shape_) ? 3.25 : 6.5;
    const double store = area_ * (is_tf32() ? 7.4 : store_16_bit);
    const double tile =
        std::max(schedule.k_blocks * block(), store) + 1700 + (is_tf32() ? store / 2 : 0);
    double last_round = schedule.tail_tiles > 0 ? tile : 0;
    if (schedule.helpers > 0) {
      const double helper = ceil_div(schedule.pieces(), schedule.helpers) *
                            ((schedule.split.piece_blocks * block()) + handover());
      last_round = std::max(schedule.owner_blocks() * block(), helper) + 2950 +
                   (schedule.split.parts * (83 + (2.75 * area_))) +
                   (0.06 * schedule.pieces() * config_.cluster_blocks() * area_);
    }
    return (2.1 * (requests_a_ + requests_b_)) + (schedule.full_rounds * tile) + last_round + store;
  }

  // Over several rounds, the clock falls with what is fetched from L2.
  [[nodiscard]] double throttled(double cycles) const {
    if (geometry_.schedule.full_rounds < 2) return cycles;
    const auto tiles = static_cast<double>(tile_count(shape_, config_) * config_.cluster_blocks());
    const double fetched = (lines_a_ / config_.cluster_n) + (lines_b_ / config_.cluster_m);
    return (cycles * (config_.cluster_blocks() == 4 ? 1.016 : 1)) +
           (0.05 * tiles * fetched * geometry_.schedule.k_blocks / kFittedBlocks);
  }

  // L2 has two halves. What several clusters read lies in both, and so leaves less room.
  [[nodiscard]] double memory() const {
    constexpr double kAllMissed = 5.9e7;
    constexpr double kBytesPerCycle = 1685;
    const auto bytes = [&](std::int64_t rows, std::int64_t cols) {
      return static_cast<double>(rows * cols * shape_.batch * bytes_of(shape_.element));
    };
    const double a = bytes(shape_.m, shape_.k);
    const double b = bytes(shape_.n, shape_.k);
    const auto sums = static_cast<double>(geometry_.scratch_bytes - geometry_.sums_offset);
    const double once = a + b + bytes(shape_.m, shape_.n) + sums;
    const double twice = (shape_.n > config_.cluster_width() ? a : 0) +
                         (shape_.m > config_.cluster_height() ? b : 0);
    const double missed = std::min(1.0, (once + twice + sums) / kAllMissed);
    return missed * (once + (0.2 * twice)) / kBytesPerCycle;
  }

  const GemmShape& shape_;
  const Config& config_;
  const Geometry& geometry_;
  double area_;  // of the tile, in columns of 64 rows
  double blocks_;
  double lines_a_, lines_b_;
  double requests_a_, requests_b_;  // that a block sends to L2 for one k-block
};

}  // namespace gemmsweep::kernels::wgmma
