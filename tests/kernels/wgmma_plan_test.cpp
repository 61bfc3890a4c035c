#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "kernels/wgmma/choose.hpp"
#include "kernels/wgmma/groups.hpp"
#include "shapes.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

using test::kH100;
constexpr DeviceLimits kSmallSlice{900, 900, 14, kSharedLimit, 7, 0};

std::vector<std::pair<int, Job>> jobs_of(const Schedule& schedule) {
  std::vector<std::pair<int, Job>> jobs;
  for (int worker = 0; worker < schedule.workers; ++worker) {
    EXPECT_TRUE(schedule.has_job(worker, 0));
    for (int wave = 0; schedule.has_job(worker, wave); ++wave)
      jobs.emplace_back(worker, schedule.job(worker, wave));
  }
  return jobs;
}

// Every k-block of every tile is multiplied once, and each split tile has each of its parts once.
void expect_exact_cover(const Schedule& schedule, std::int64_t tiles) {
  std::vector<std::map<int, int>> spans(tiles);
  std::map<int, std::set<int>> parts;
  for (const auto& [worker, job] : jobs_of(schedule)) {
    ASSERT_GT(job.blocks, 0);
    ASSERT_TRUE(spans.at(job.tile).emplace(job.first_block, job.blocks).second);
    ASSERT_EQ(job.role == Role::helper, job.first_block > 0);
    if (job.role == Role::alone) continue;
    ASSERT_EQ(job.role == Role::reducer, job.part == schedule.split.parts);
    ASSERT_EQ(job.role == Role::reducer, worker >= schedule.helpers);
    ASSERT_TRUE(parts[job.tile].insert(job.part).second);
  }
  for (const auto& [tile, present] : parts) {
    EXPECT_GE(tile, tiles - schedule.tail_tiles);
    EXPECT_EQ(std::ssize(present), schedule.split.parts + 1);
    EXPECT_EQ(*present.rbegin(), schedule.split.parts);
  }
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
    for (int parts = 1; parts < kWorkers; ++parts) {
      if (const auto split = balanced_split(whole, kWorkers, parts, 2)) {
        expect_exact_cover(Schedule(tiles, 100, kWorkers, *split), tiles);
      }
    }
  }
}

using GroupTiles = std::multiset<std::array<int, 4>>;  // group, row, first column and end

GroupTiles grouped_tiles(const GroupOrder& order, int workers) {
  GroupTiles tiles;
  for (int worker = 0; worker < workers; ++worker) {
    Group group = Group::before_first();
    for (int tile = worker; order.seek(group, tile); tile += workers) {
      const GroupTile at = order.locate(group, tile);
      tiles.insert({group.index, at.row, at.first_col, at.end_col});
    }
  }
  return tiles;
}

TEST(Groups, CoverEveryTileOnceWhateverTheirSizes) {
  constexpr std::array kEnds{0, 1, 1, 257, 513, 5000, 5000};
  for (const int width : {32, 192, 256}) {
    std::array<int, 3> covered{};  // in each row of tiles
    for (const auto& [group, row, first, end] :
         grouped_tiles({kEnds.data(), kEnds.size(), 5000, 3, width}, 7)) {
      ASSERT_EQ(first, std::exchange(covered.at(row), end));
      ASSERT_TRUE(kEnds.at(group - 1) <= first && first < end && end <= kEnds.at(group));
      ASSERT_LE(end - first, width);
    }
    EXPECT_EQ(covered, (std::array{5000, 5000, 5000}));
  }
}

TEST(Groups, DealTheirColumnsEvenly) {
  constexpr std::array kEnds{600};
  const GroupTiles wanted{{0, 0, 0, 224}, {0, 0, 224, 416}, {0, 0, 416, 600}};
  EXPECT_EQ(grouped_tiles({kEnds.data(), kEnds.size(), 600, 1, 256}, 2), wanted);
}

TEST(Groups, StayInTheMatrixIfTheirEndsAreWrong) {
  constexpr std::array kEnds{INT32_MIN, 40, 10, INT32_MAX, 70};
  const GroupTiles wanted{{1, 0, 0, 32}, {1, 0, 32, 40}, {3, 0, 40, 70}};
  EXPECT_EQ(grouped_tiles({kEnds.data(), kEnds.size(), 70, 1, 32}, 2), wanted);
}

TEST(Choice, AFusedProductGetsAnInstanceThatIsCompiled) {
  int turn = 0;
  for (GemmShape shape : test::random_shapes(60)) {
    if (shape.input == GEMMSWEEP_FLOAT32) continue;
    shape.has_bias = true;
    if (++turn % 3 == 0 && shape.batch == 1) shape.groups = turn;
    if (shape.input == GEMMSWEEP_E4M3 && shape.groups == 0) shape.scales = GEMMSWEEP_BLOCK_SCALES;
    shape = as_computed(shape);
    const Config config = choose_config(shape, kH100);
    const Geometry geometry(shape, config, resident_workers(config, kH100));
    EXPECT_EQ(std::ranges::count(widths_for(shape), config.width), 1);
    EXPECT_FALSE(config.realigning || config.tight || config.overlap_rate > 0);
    EXPECT_GE(geometry.shared.stages, kMinStages);
    EXPECT_LE(geometry.workspace_bytes, workspace_limit(shape));
  }
}

TEST(Choice, IsRunnableForAnyShape) {
  for (const DeviceLimits& machine : {kH100, kSmallSlice}) {
    for (const GemmShape& shape : test::random_shapes(150)) {
      if (shape.input == GEMMSWEEP_FLOAT32 && shape.k < kShortestSplit) continue;
      const Config config = choose_config(shape, machine);
      const Geometry geometry(shape, config, resident_workers(config, machine));
      EXPECT_LE(geometry.schedule.workers * config.cluster_blocks(),
                machine.multiprocessors * config.blocks_per_multiprocessor);
      expect_exact_cover(geometry.schedule, tile_count(shape, config));
      const bool readable = geometry.packing.a.packed.aligned_to(kVectorBytes) &&
                            geometry.packing.b.packed.aligned_to(kVectorBytes);
      EXPECT_TRUE(readable || config.realigning);
      EXPECT_TRUE(geometry.b.k_major || bytes_of(shape.input) == 2);
      EXPECT_TRUE(geometry.a.k_major || !restarts_sums(shape.input));
      EXPECT_LE(geometry.workspace_bytes, workspace_limit(shape));
    }
  }
}

TEST(Choice, EveryTileFitsSharedMemoryInSwizzledUnits) {
  for (const GemmShape& shape : test::random_shapes(12)) {
    for (const Config& config : tile_choices(shape)) {
      const Geometry geometry(shape, config, 1);
      EXPECT_LE(geometry.shared.bytes(), kSharedLimit);
      EXPECT_GE(geometry.shared.stages, kMinStages);
      EXPECT_EQ(geometry.a.box_lines / config.cluster_n % kSwizzleLines, 0);
      EXPECT_EQ(geometry.b.box_lines / config.cluster_m % kSwizzleLines, 0);
      EXPECT_LE(std::max(geometry.a.boxes, geometry.b.boxes), 4);
    }
  }
}

TEST(Choice, TwoBlocksShareAMultiprocessorOnlyWithEnoughStages) {
  int shared = 0;
  for (const int layout : {0, 1, 2, 3}) {
    const GemmShape shape =
        test::packed(1000000, 16, 400, GEMMSWEEP_FLOAT16, layout > 1, layout % 2 == 1);
    for_each_candidate(shape, kH100, {}, [&](const Config& config, double /*cycles*/) {
      const SharedLayout memory = Geometry(shape, config, resident_workers(config, kH100)).shared;
      EXPECT_GE(memory.stages, kMinStages);
      if (config.blocks_per_multiprocessor == 1) return;
      EXPECT_LE(memory.bytes(), kSharedForTwo);
      ++shared;
    });
  }
  EXPECT_GT(shared, 0);
}

TEST(Choice, FillsTheLastWave) {
  for (std::int64_t size = 1024; size <= 16384; size += 320) {
    const Config config = choose_config(test::square(size), kH100);
    const Schedule schedule =
        Geometry(test::square(size), config, resident_workers(config, kH100)).schedule;
    const double waves =
        schedule.full_waves +
        (schedule.tail_tiles > 0 ? 1.0 * schedule.reducer_blocks() / schedule.k_blocks : 0);
    EXPECT_GT(static_cast<double>(size * size) /
                  (waves * kH100.multiprocessors * config.height() * config.width),
              0.8)
        << size;
  }
}

TEST(Choice, ASplitTakesNoMoreWorkspaceThanThePaddedOperands) {
  const GemmShape shape = test::packed(127, 127, 65535);
  EXPECT_EQ(padded_operand_bytes(shape), 2 * ((2 * 128 * 65536) + (128 * 128)));
  const Config config = choose_config(shape, kH100);
  EXPECT_LE(Geometry(shape, config, resident_workers(config, kH100)).workspace_bytes,
            padded_operand_bytes(shape));
}

TEST(Choice, SplitsALongKAndRealignsATinyProblemInOneLaunch) {
  EXPECT_GT(choose_config(test::packed(128, 128, 65536), kH100).split.parts, 3);
  EXPECT_TRUE(choose_config(test::square(99), kH100).realigning);
  EXPECT_FALSE(choose_config(test::square(96), kH100).realigning);
}

TEST(Choice, LeavesOnlyTheThinnestProductsToMma) {
  const auto leaves = [](const GemmShape& shape) {
    return leaves_to_mma(shape, choose_config(shape, kH100));
  };
  EXPECT_TRUE(leaves(test::packed(16, 16, 1000000)));
  EXPECT_TRUE(leaves(test::packed(1000000, 16, 16)));
  EXPECT_FALSE(leaves(test::packed(16, 16, 256)));
  EXPECT_FALSE(leaves(test::packed(4096, 1, 4096)));
  EXPECT_FALSE(leaves(test::packed(16, 16, 1000000, GEMMSWEEP_E4M3)));
}

// The host asks for the size of the workspace before it finds that nothing fits.
TEST(Choice, PlansAProblemThatNoCardHolds) {
  using Wide = __uint128_t;
  const auto lines = [](Wide bytes) { return (bytes + kLineBytes - 1) / kLineBytes * kLineBytes; };
  for (const std::int64_t side : {1 << 22, (1 << 30) + 1}) {
    const GemmShape shape = test::packed(side, side, 64);
    const Config config = choose_config(shape, kH100);
    const int workers = resident_workers(config, kH100);
    const auto across = [&](int tile) { return (static_cast<Wide>(side) + tile - 1) / tile; };
    const Wide tail = across(config.cluster_height()) * across(config.cluster_width()) % workers;
    const Wide sets = config.split.parts == 0 ? 0
                                              : tail * (config.split.parts + 1) *
                                                    config.cluster_blocks() * config.consumers;
    const Wide copy_of_a = side % 8 == 0 ? 0 : lines(static_cast<Wide>(side) * 2) * 64;
    const Wide wanted = copy_of_a + lines(sets * 4 * 8) + (sets * 64 * config.width * 4);
    EXPECT_TRUE(static_cast<Wide>(Geometry(shape, config, workers).workspace_bytes) == wanted);
  }
}

TEST(Choice, PacksWhatStartsOffABoundary) {
  GemmShape shape = test::square(4096);
  EXPECT_EQ(packing_for(shape, false).bytes(), 0);
  EXPECT_TRUE(stores_by_tma(shape));
  shape.alignment_b = shape.alignment_c = 8;
  EXPECT_EQ(packing_for(shape, false).a.copy, Copy::none);
  EXPECT_EQ(packing_for(shape, false).b.copy, Copy::realign);
  EXPECT_FALSE(stores_by_tma(shape));
}

TEST(Choice, ReadsAVectorInPlace) {
  EXPECT_EQ(packing_for(with_vectors_along_k(test::packed(1, 4096, 4096)), false).bytes(), 0);
  EXPECT_EQ(packing_for(with_vectors_along_k(test::packed(4096, 1, 4097)), false).bytes(), 0);
}

// Rows [0, a) of A and columns [0, b) of B exist once `strips` are copied.
std::pair<int, int> copied_after(const StripQueue& queue, int strips) {
  const int of_b = std::min(strips, queue.b.count());
  return {std::min(queue.a.begin(strips - of_b), queue.a.extent),
          std::min(queue.b.begin(of_b), queue.b.extent)};
}

TEST(StripQueue, NoTileStartsBeforeItsDataIsCopied) {
  for (const GemmShape& shape :
       {test::square(3001), test::square(8933), test::packed(30001, 555, 77),
        test::packed(301, 40001, 77), test::packed(4096, 9000, 77)}) {
    for (Config config : tile_choices(shape)) {
      if (config.width < 208) continue;
      config.overlap_rate = config.cluster_m == 1 ? 1 << 20 : kOverlapRate;
      const Geometry geometry(shape, config, resident_workers(config, kH100));
      for (int tile = 0; tile < tile_count(shape, config); ++tile) {
        const TilePosition position = geometry.order.locate(tile);
        const int row_end = (position.row + 1) * config.cluster_height();
        const int col_end = (position.col + 1) * config.cluster_width();
        const int strips =
            tile < geometry.schedule.workers ? 0 : geometry.strips.needed(row_end, col_end);
        ASSERT_LE(strips, geometry.strips.count());
        const auto [rows, cols] = copied_after(geometry.strips, strips);
        ASSERT_GE(rows, std::min<std::int64_t>(row_end, shape.m));
        ASSERT_GE(cols, std::min<std::int64_t>(col_end, shape.n));
      }
    }
  }
}

}  // namespace
}  // namespace gemmsweep::kernels::wgmma
