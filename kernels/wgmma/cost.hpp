// A model of how long a configuration takes, in clock cycles, good enough to rank them. Its terms
// are the hardware's limits, and it holds no sizes.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "kernels/wgmma/cost_constants.hpp"
#include "kernels/wgmma/geometry.hpp"

namespace gemmsweep::kernels::wgmma {

// Like the largest, but limits that are nearly equal get in each other's way.
inline double soft_max(std::initializer_list<double> limits) {
  double sum = 0;
  for (const double limit : limits) sum += limit * limit * limit * limit;
  return std::sqrt(std::sqrt(sum));
}

class CostModel {
 public:
  CostModel(const GemmShape& shape, const Config& config, const Geometry& geometry,
            const CostConstants& costs)
      : shape_(shape),
        config_(config),
        geometry_(geometry),
        costs_(costs),
        area_(config.consumers * config.width),
        blocks_(geometry.schedule.workers * config.cluster_blocks()),
        lines_a_(lines(geometry.a, shape.m)),
        lines_b_(lines(geometry.b, shape.n)),
        requests_a_(lines_a_ / config.cluster_n * line_weight(geometry.packing.a)),
        requests_b_(lines_b_ / config.cluster_m * line_weight(geometry.packing.b)) {
    if (!geometry.a.k_major && shape.m < 64) requests_a_ *= costs.zero_filled_line;
    if (!geometry.b.k_major && shape.n < 64) requests_b_ *= costs.zero_filled_line;
    if (!geometry.b.k_major && config.width % 64 != 0) requests_b_ *= costs.overlapping_boxes;
  }

  // One k-block: the tensor cores, the way into shared memory, and L2 for one block and for all.
  [[nodiscard]] double block() const {
    const double of_all = ((requests_a_ * inside(shape_.m, config_.cluster_height())) +
                           (requests_b_ * inside(shape_.n, config_.cluster_width()))) *
                          blocks_ / kFittedBlocks * (scattered() ? costs_.scattered : 1);
    return soft_max({products(), costs_.least_block, costs_.per_shared_line * (lines_a_ + lines_b_),
                     (costs_.per_own_request * (requests_a_ + requests_b_)) +
                         (costs_.per_common_request * of_all)});
  }

  // A helper stores its partial sums.
  [[nodiscard]] double partial_store() const {
    return costs_.partial_store + (costs_.partial_store_per_area * area_);
  }

  [[nodiscard]] double total() const {
    return soft_max({throttled(busiest_block()), memory()}) + reduction() + packing() + launch();
  }

 private:
  static constexpr double kFittedBlocks = 132;

  // The share of the tiles that lies in the matrix.
  static double inside(std::int64_t extent, int tile) {
    return static_cast<double>(extent) / static_cast<double>(round_up(extent, tile));
  }

  // Whether the readers of the larger operand's tiles are far from each other.
  [[nodiscard]] bool scattered() const {
    return config_.columns_first ? shape_.n > shape_.m && shape_.m > config_.cluster_height()
                                 : shape_.m > shape_.n && shape_.n > config_.cluster_width();
  }

  // What lies beyond the edge of a k-major operand is not loaded.
  static double lines(const Panel& panel, std::int64_t extent) {
    const int all = panel.bytes() / kLineBytes;
    return panel.k_major ? clamp_count(extent, all) : all;
  }

  [[nodiscard]] double line_weight(const PackedOperand& operand) const {
    const Operand& read = operand.packed;
    if (operand.copy != Copy::none)
      return read.k_major ? costs_.packed_line : costs_.packed_transposed_line;
    if (read.aligned_to(kLineBytes)) return read.k_major ? 1 : costs_.transposed_line;
    return read.aligned_to(kSectorBytes) ? costs_.sector_aligned_line : costs_.vector_aligned_line;
  }

  // A lone warpgroup has no other to keep the tensor cores busy while it loads or adds.
  [[nodiscard]] double products() const {
    const double tensor = (shape_.input == GEMMSWEEP_FLOAT32 ? 3 : 2) * area_;
    const bool lone = config_.consumers == 1;
    if (restarts_sums(shape_.input)) {
      const double restart = lone ? costs_.restart_wait + (costs_.lone_restart_per_area * area_)
                                  : costs_.paired_restart_per_area * area_;
      return tensor + (restart / config_.restart_blocks);
    }
    const bool loads_fragments = shape_.input == GEMMSWEEP_TF32 && !geometry_.a.k_major;
    return tensor + (lone && loads_fragments ? costs_.fragment_wait : 0);
  }

  // The copies that are made beforehand. Those that overlap the product slow it a little.
  [[nodiscard]] double packing() const {
    const auto bytes = [&](const PackedOperand& operand, const Strips& strips) {
      const double overlapped = 1 - (static_cast<double>(strips.front) / strips.extent);
      return static_cast<double>(operand.bytes) *
             (1 - overlapped + (overlapped * costs_.overlapped_share));
    };
    return (bytes(geometry_.packing.a, geometry_.strips.a) +
            bytes(geometry_.packing.b, geometry_.strips.b)) /
           costs_.packed_bytes_per_cycle;
  }

  [[nodiscard]] double launch() const {
    const int cluster = config_.cluster_blocks();
    const double alone = (costs_.per_block * blocks_) + (cluster == 2 ? costs_.pairs : 0) +
                         (cluster == 4 ? costs_.quads : 0);
    return alone * (geometry_.packing.bytes() > 0 ? costs_.launch_after_packing : 1);
  }

  // It follows the last load, so waiting for memory hides none of it.
  [[nodiscard]] double reduction() const {
    const Schedule& schedule = geometry_.schedule;
    if (schedule.helpers == 0) return 0;
    return costs_.reduction +
           (schedule.split.parts * (costs_.per_part + (costs_.per_part_area * area_))) +
           (costs_.per_piece_area * schedule.pieces() * config_.cluster_blocks() * area_);
  }

  [[nodiscard]] double busiest_block() const {
    const Schedule& schedule = geometry_.schedule;
    const bool floats = bytes_of(shape_.output) == 4;
    const double store_16_bit =
        stores_by_tma(shape_) ? costs_.tma_store_per_area : costs_.realigned_store_per_area;
    const double store = area_ * (floats ? costs_.float_store_per_area : store_16_bit);
    const double tile =
        std::max(schedule.k_blocks * block(), store) + costs_.tile + (floats ? store / 2 : 0);
    double last_wave = schedule.tail_tiles > 0 ? tile : 0;
    if (schedule.helpers > 0) {
      const double helper = ceil_div(schedule.pieces(), schedule.helpers) *
                            ((schedule.split.piece_blocks * block()) + partial_store());
      last_wave = std::max(schedule.reducer_blocks() * block(), helper) + costs_.split_tile;
    }
    return (costs_.per_first_request * (requests_a_ + requests_b_)) + (schedule.full_waves * tile) +
           last_wave + store;
  }

  // Over several waves, the clock falls with what is fetched from L2.
  [[nodiscard]] double throttled(double cycles) const {
    if (geometry_.schedule.full_waves < 2) return cycles;
    const auto tiles = static_cast<double>(tile_count(shape_, config_) * config_.cluster_blocks());
    const double fetched = (lines_a_ / config_.cluster_n) + (lines_b_ / config_.cluster_m);
    return (cycles * (1 + (config_.cluster_blocks() == 4 ? costs_.quad_slowdown : 0))) +
           (costs_.per_fetched_line * tiles * fetched * geometry_.schedule.k_blocks /
            kFittedBlocks);
  }

  // L2 has two halves. What several clusters read lies in both, and so leaves less room.
  [[nodiscard]] double memory() const {
    const auto bytes = [&](std::int64_t rows, std::int64_t cols, gemmsweep_type type) {
      return static_cast<double>(rows) * static_cast<double>(cols * shape_.batch * bytes_of(type));
    };
    const double a = bytes(shape_.m, shape_.k, shape_.input);
    const double b = bytes(shape_.n, shape_.k, shape_.input);
    const double sums = static_cast<double>(geometry_.schedule.pieces()) *
                        config_.cluster_blocks() * area_ * kConsumerRows * 4;
    const double once = a + b + bytes(shape_.m, shape_.n, shape_.output) + sums;
    const double twice = (shape_.n > config_.cluster_width() ? a : 0) +
                         (shape_.m > config_.cluster_height() ? b : 0);
    const double missed = std::min(1.0, (once + twice + sums) / costs_.all_missed_bytes);
    return missed * (once + (costs_.second_read * twice)) / costs_.bytes_per_cycle;
  }

  const GemmShape& shape_;
  const Config& config_;
  const Geometry& geometry_;
  const CostConstants& costs_;
  double area_;
  double blocks_;
  double lines_a_, lines_b_;
  double requests_a_, requests_b_;  // that a block sends to L2 for one k-block
};

}  // namespace gemmsweep::kernels::wgmma
