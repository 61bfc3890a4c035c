// The order of a grouped product's tiles. Only the device knows the groups' sizes, so each worker
// walks along them as its tile numbers rise.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/arithmetic.hpp"

namespace gemmsweep::kernels::wgmma {

struct Group {
  int index, first_tile, first_col, end_col;

  static constexpr Group before_first() { return {-1, 0, 0, 0}; }
};

// A group's columns are dealt evenly to its tiles in units of this many, so that it leaves at most
// one unit empty, and its tiles take about the same time.
inline constexpr int kGroupUnit = 32;

struct GroupTile {
  int row;  // in tiles
  int first_col, end_col;
};

class GroupOrder {
 public:
  constexpr GroupOrder() = default;
  constexpr GroupOrder(const std::int32_t* ends, int count, int cols, int tile_rows, int tile_width)
      : ends_(ends),
        count_(count),
        cols_(cols),
        tile_rows_(tile_rows),
        band_cols_(std::max(kBandColumns / tile_width, 1)),
        by_width_(tile_width) {}

  [[nodiscard]] constexpr int count() const { return count_; }

  // Moves on to the group that holds the tile, if any does. Whatever the ends are, no group leaves
  // the matrix.
  constexpr bool seek(Group& group, int tile) const {
    while (tile >= group.first_tile + tiles(group)) {
      if (group.index + 1 == count_) return false;
      const int first = group.end_col;
      const int cols = clamp_count(std::int64_t{ends_[group.index + 1]} - first, cols_ - first);
      group = {group.index + 1, group.first_tile + tiles(group), first, first + cols};
    }
    return true;
  }

  // A band of columns stays in L2 while A passes by once.
  [[nodiscard]] constexpr GroupTile locate(const Group& group, int tile) const {
    const int in_group = tile - group.first_tile;
    const int first = in_group / tile_rows_ / band_cols_ * band_cols_;
    const int width = clamp_count(tile_cols(group) - first, band_cols_);
    const int in_band = in_group - (first * tile_rows_);
    const int col = first + (in_band % width);
    const int units = ceil_div(group.end_col - group.first_col, kGroupUnit);
    const int each = units / tile_cols(group);
    const auto start = [&](int index) {
      const int before = (index * each) + std::min(index, units - (each * tile_cols(group)));
      return std::min(group.first_col + (before * kGroupUnit), group.end_col);
    };
    return {in_band / width, start(col), start(col + 1)};
  }

 private:
  static constexpr int kBandColumns = 2048;

  [[nodiscard]] constexpr int tile_cols(const Group& group) const {
    return by_width_.divide(group.end_col - group.first_col + by_width_.divisor() - 1).quotient;
  }
  [[nodiscard]] constexpr int tiles(const Group& group) const {
    return tile_rows_ * tile_cols(group);
  }

  const std::int32_t* ends_ = nullptr;
  int count_ = 0, cols_ = 0, tile_rows_ = 1, band_cols_ = 1;
  SmallDivider by_width_;
};

}  // namespace gemmsweep::kernels::wgmma
