#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "kernels/wgmma/choose.hpp"
#include "shapes.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

constexpr Machine kH100{132, 66, 30};
constexpr Machine kSmallSlice{14, 7, 0};

std::vector<std::pair<int, Job>> jobs_of(const Schedule& schedule) {
  std::vector<std::pair<int, Job>> jobs;
  for (int worker = 0; worker < schedule.workers; ++worker) {
    EXPECT_TRUE(schedule.has_job(worker, 0));
    for (int round = 0; schedule.has_job(worker, round); ++round)
      jobs.emplace_back(worker, schedule.job(worker, round));
  }
  return jobs;
}

// Every k-block of every tile is multiplied once, and each owner adds just its tile's pieces.
void expect_exact_cover(const Schedule& schedule, std::int64_t tiles) {
  std::vector<std::map<int, int>> spans(tiles);
  std::map<int, int> given;
  std::map<int, int> taken;
  for (const auto& [worker, job] : jobs_of(schedule)) {
    ASSERT_GT(job.blocks, 0);
    ASSERT_TRUE(spans.at(job.tile).emplace(job.first_block, job.blocks).second);
    ASSERT_EQ(job.role == Role::helper, job.first_block > 0);
    if (job.role == Role::helper) {
      ASSERT_TRUE(given.emplace(job.piece, job.tile).second);
    }
    for (int part = 0; job.role == Role::owner && part < schedule.split.parts; ++part) {
      ASSERT_GE(worker, schedule.helpers);
      taken.emplace(job.piece + (part * schedule.tail_tiles), job.tile);
    }
  }
  EXPECT_EQ(given, taken);
  for (const auto& tile : spans) {
    int covered = 0;
    for (const auto& [first, blocks] : tile) {
      ASSERT_EQ(first, covered);
      covered += blocks;
    }
    ASSERT_EQ(covered, schedule.k_blocks);
  }
}

TEST(Schedule, CoversEveryTileOnceWithAnySplit) {
  constexpr int kWorkers = 14;
  for (int tiles = 1; tiles <= 3 * kWorkers; ++tiles) {
    const Schedule whole(tiles, 100, kWorkers, {});
    expect_exact_cover(whole, tiles);
    EXPECT_EQ(whole.one_tile_each(), tiles <= kWorkers);
    for (int parts = 1; parts <= kMostParts; ++parts) {
      if (const auto split = balanced_split(whole, kWorkers, parts, 2)) {
        expect_exact_cover(Schedule(tiles, 100, kWorkers, *split), tiles);
      }
    }
  }
}

TEST(Choice, IsRunnableForAnyShape) {
  for (const Machine& machine : {kH100, kSmallSlice}) {
    for (const GemmShape& shape : test::random_shapes(150)) {
      const Config config = choose_config(shape, machine);
      const Geometry geometry(shape, config, machine.workers(config));
      EXPECT_LE(geometry.schedule.workers * config.cluster_blocks(), machine.blocks);
      expect_exact_cover(geometry.schedule, tile_count(shape, config));
      const bool readable = geometry.staging.a.staged.aligned_to(kVectorBytes) &&
                            geometry.staging.b.staged.aligned_to(kVectorBytes);
      EXPECT_TRUE(readable || config.realigning);
      EXPECT_TRUE(geometry.b.k_major || shape.element != Element::tf32);
      EXPECT_LE(geometry.scratch_bytes, padded_operand_bytes(shape));
    }
  }
}

TEST(Choice, EveryTileFitsSharedMemoryInSwizzledUnits) {
  for (const GemmShape& shape : test::random_shapes(12)) {
    for (const Config& config : tile_choices(shape.element)) {
      const Geometry geometry(shape, config, 1);
      EXPECT_LE(geometry.shared.bytes(), kSharedLimit);
      EXPECT_GE(geometry.shared.stages, kMinStages);
      EXPECT_EQ(geometry.a.box_lines / config.cluster_n % kSwizzleLines, 0);
      EXPECT_EQ(geometry.b.box_lines / config.cluster_m % kSwizzleLines, 0);
      EXPECT_LE(std::max(geometry.a.boxes, geometry.b.boxes), 4);
    }
  }
}

TEST(Choice, FillsTheLastRound) {
  for (std::int64_t size = 1024; size <= 16384; size += 320) {
    const Config config = choose_config(test::square(size), kH100);
    const Schedule schedule = Geometry(test::square(size), config, kH100.workers(config)).schedule;
    const double rounds =
        schedule.full_rounds +
        (schedule.tail_tiles > 0 ? 1.0 * schedule.owner_blocks() / schedule.k_blocks : 0);
    EXPECT_GT(
        static_cast<double>(size * size) / (rounds * kH100.blocks * config.height() * config.width),
        0.8)
        << size;
  }
}

TEST(Choice, ASplitTakesNoMoreScratchThanThePaddedOperands) {
  const GemmShape shape = test::packed(127, 127, 65535);
  EXPECT_EQ(padded_operand_bytes(shape), 2 * ((2 * 128 * 65536) + (128 * 128)));
  const Config config = choose_config(shape, kH100);
  EXPECT_LE(Geometry(shape, config, kH100.workers(config)).scratch_bytes,
            padded_operand_bytes(shape));
}

TEST(Choice, SplitsALongKAndRealignsATinyProblemInOneLaunch) {
  EXPECT_GT(choose_config(test::packed(128, 128, 65536), kH100).split.parts, 3);
  EXPECT_TRUE(choose_config(test::square(99), kH100).realigning);
  EXPECT_FALSE(choose_config(test::square(96), kH100).realigning);
}

// The host asks for the size of scratch before it finds that nothing fits.
TEST(Choice, PlansAProblemThatNoCardHolds) {
  for (const std::int64_t side : {1 << 22, (1 << 30) + 1}) {
    const GemmShape shape = test::packed(side, side, 64);
    const Config config = choose_config(shape, kH100);
    EXPECT_GE(Geometry(shape, config, kH100.workers(config)).scratch_bytes, 0);
  }
}

// Rows [0, a) of A and columns [0, b) of B exist once `strips` are copied.
std::pair<int, int> copied_after(const Backlog& backlog, int strips) {
  const int of_b = std::min(strips, backlog.b.count());
  return {std::min(backlog.a.begin(strips - of_b), backlog.a.extent),
          std::min(backlog.b.begin(of_b), backlog.b.extent)};
}

TEST(Backlog, NoTileStartsBeforeItsDataIsCopied) {
  for (const GemmShape& shape :
       {test::square(3001), test::square(8933), test::packed(30001, 555, 77),
        test::packed(301, 40001, 77), test::packed(4096, 9000, 77)}) {
    for (Config config : tile_choices(shape.element)) {
      if (config.width < 208) continue;
      config.overlap_copies = true;
      const Geometry geometry(shape, config, kH100.workers(config));
      for (int tile = 0; tile < tile_count(shape, config); ++tile) {
        const TilePosition position = geometry.order.locate(tile);
        const int row_end = (position.row + 1) * config.cluster_height();
        const int col_end = (position.col + 1) * config.cluster_width();
        const int strips =
            tile < geometry.schedule.workers ? 0 : geometry.backlog.needed(row_end, col_end);
        ASSERT_LE(strips, geometry.backlog.count());
        const auto [rows, cols] = copied_after(geometry.backlog, strips);
        ASSERT_GE(rows, std::min<std::int64_t>(row_end, shape.m));
        ASSERT_GE(cols, std::min<std::int64_t>(col_end, shape.n));
      }
    }
  }
}

}  // namespace
}  // namespace gemmsweep::kernels::wgmma
