// Forces on small problems what the wgmma kernel chooses only for large ones. Plans for a card of
// a few multiprocessors have many waves.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "gpu/product.hpp"
#include "kernels/shapes.hpp"
#include "kernels/wgmma/geometry.hpp"
#include "kernels/wgmma/plan.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

using test::packed;
using test::Product;

constexpr std::array kFusedInputs{GEMMSWEEP_FLOAT16, GEMMSWEEP_BFLOAT16, GEMMSWEEP_TF32,
                                  GEMMSWEEP_E4M3};

class Wgmma : public test::OnGpu {
 protected:
  void SetUp() override {
    OnGpu::SetUp();
    if (!IsSkipped() && device_.architecture != 900) GTEST_SKIP() << "needs Hopper";
  }

  [[nodiscard]] test::Bytes run(const Product& product, const GemmShape& shape,
                                const Config& config, int workers) const {
    DeviceLimits card = device_;
    card.multiprocessors = card.pairs = card.quads = workers;
    return product.run(*make_plan(shape, config, card));
  }
};

TEST_F(Wgmma, EveryTileIsExact) {
  int turn = 0;
  for (const gemmsweep_type input : test::kInputs) {
    for (const int width : widths_for(packed(1, 1, 1, input))) {
      for (const int consumers : {1, 2}) {
        turn += 5;
        const GemmShape shape =
            packed(turn % 3 == 0 ? 272 : 275, 530, 400, input, (turn & 2) != 0, (turn & 4) != 0);
        const Config config{.consumers = consumers,
                            .width = width,
                            .cluster_m = 1 + (turn / 8 % 2),
                            .cluster_n = 1 + (turn / 16 % 2),
                            .columns_first = turn / 8 % 2 == 0 && turn % 4 < 2,
                            .split = {},
                            .restart_blocks = 1 + (turn % 7 % 2)};
        const Product product(shape);
        EXPECT_TRUE(product.is_exact(run(product, shape, config, 3))) << consumers << ' ' << width;
      }
    }
  }
}

// The long k makes one warpgroup finish each tile early.
TEST_F(Wgmma, EveryFusedTileIsExact) {
  int turn = 0;
  for (const gemmsweep_type input : kFusedInputs) {
    for (std::size_t tile = 0; tile < kWidthsFused.size(); ++tile) {
      for (const int consumers : {1, 2, 2, 2, 2}) {
        ++turn;
        const GemmShape shape =
            test::with_terms(packed(turn % 7 < 3 ? 272 : 275, 530, turn % 2 == 0 ? 1100 : 400,
                                    input, (turn & 4) != 0, (turn & 8) != 0),
                             turn);
        const int width = widths_for(shape)[tile % widths_for(shape).size()];
        const Config config{.consumers = consumers,
                            .width = width,
                            .cluster_m = 1 + (turn / 3 % 2),
                            .cluster_n = 1 + (turn / 7 % 2),
                            .split = {}};
        const Product product(shape);
        EXPECT_TRUE(product.is_exact(run(product, shape, config, 2))) << consumers << ' ' << width;
      }
    }
  }
}

// The kernel computes their transpose, so every term and every way out has code of its own.
TEST_F(Wgmma, SmallBlockScalesWithEveryTileAndTerm) {
  int turn = 0;
  for (const int width : kWidthsBlockScaled) {
    for (int round = 0; round < 6; ++round, ++turn) {
      GemmShape shape = test::with_terms(
          packed(turn % 5 < 3 ? 400 : 275, 141, 400, GEMMSWEEP_E4M3, turn % 4 < 3, turn % 7 == 0),
          turn);
      shape.scales = GEMMSWEEP_BLOCK_SCALES;
      const Config config{.consumers = round == 0 ? 1 : 2,
                          .width = width,
                          .cluster_m = 1 + (turn % 2),
                          .cluster_n = 1 + (turn / 4 % 2),
                          .split = {}};
      const Product product(shape);
      EXPECT_TRUE(product.is_exact(run(product, shape, config, 1))) << width;
    }
  }
}

TEST_F(Wgmma, SmallSplitKAppliesTheTermsWhoeverAddsTheParts) {
  int turn = 0;
  for (const gemmsweep_type input : kFusedInputs) {
    for (int round = 0; round < 4; ++round) {
      const GemmShape shape =
          test::with_terms(packed(141, 101, 1040 / bytes_of(input), input), turn++);
      Config config{.width = widths_for(shape).front(), .split = {2, 3}};
      const Product product(shape);
      const test::Bytes patient = run(product, shape, config, 24);
      EXPECT_TRUE(product.is_exact(patient));
      config.impatient = true;
      EXPECT_TRUE(run(product, shape, config, 24) == patient) << test::describe(shape);
    }
  }
}

TEST_F(Wgmma, SmallGroupsMayBeEmptyOrSkewed) {
  const std::vector<std::vector<std::int32_t>> cases{{77},
                                                     {0, 0, 5, 5, 6, 41, 41},
                                                     {256, 257, 600, 600, 731},
                                                     {3, 2500, 2519},
                                                     {50, 140, 260, 410, 600, 820}};
  int turn = 0;
  for (const gemmsweep_type input : kFusedInputs) {
    for (const auto& ends : cases) {
      turn += 3;
      const bool aligned = turn % 5 < 3;
      GemmShape shape =
          packed(aligned ? 272 : 141, ends.back(), aligned ? 528 : 133, input, (turn & 4) == 0);
      shape.groups = static_cast<std::int32_t>(ends.size());
      if (turn % 9 == 0) shape = test::with_terms(shape, turn / 9);
      ASSERT_EQ(refusal(shape, device_), "");
      const Product product(shape, ends);
      EXPECT_TRUE(product.is_exact(product.run(*plan(shape, device_))));
      const Config config{.width = widths_for(shape).back(),
                          .cluster_m = 1 + (turn % 2),
                          .cluster_n = 1 + (turn / 6 % 2),
                          .split = {}};
      EXPECT_TRUE(product.is_exact(run(product, shape, config, 3)));
    }
  }
}

// A reducer that gives up leaves the sum to whoever comes last.
TEST_F(Wgmma, SmallSplitKGivesTheSameBitsWhoeverAddsTheParts) {
  for (const gemmsweep_type input : test::kInputs) {
    for (const auto& [workers, split] : {std::pair{3, Split{1, 2}}, {12, Split{2, 3}}}) {
      const GemmShape shape = packed(141, 201, 1040 / bytes_of(input), input);
      Config config{.width = 128, .cluster_m = workers == 3 ? 1 : 2, .split = split};
      ASSERT_GT(Geometry(shape, config, workers).schedule.helpers, 0);
      const Product inexact(shape, test::normal_entries(1), test::normal_entries(2));
      const test::Bytes patient = run(inexact, shape, config, workers);
      config.impatient = true;
      EXPECT_TRUE(run(inexact, shape, config, workers) == patient) << test::describe(shape);
      const Product exact(shape);
      EXPECT_TRUE(exact.is_exact(run(exact, shape, config, workers)));
    }
  }
}

TEST_F(Wgmma, SplitKTakesMorePartsThanAWarpHasLanes) {
  const GemmShape shape = packed(40, 24, 64 * 150);
  const Product product(shape);
  for (const bool impatient : {false, true}) {
    const Config config{.consumers = 1, .width = 128, .split = {70, 2}, .impatient = impatient};
    EXPECT_TRUE(product.is_exact(run(product, shape, config, 71)));
  }
}

TEST_F(Wgmma, SmallTilesInTightLoopsAloneOrTwoOnAMultiprocessor) {
  for (const int blocks : {1, 2}) {
    const Config config{.consumers = blocks,
                        .width = kNarrowest,
                        .split = {},
                        .tight = true,
                        .blocks_per_multiprocessor = blocks};
    for (const GemmShape& shape :
         {packed(1000, 24, 17), packed(131, 40, 2400, GEMMSWEEP_BFLOAT16, true, blocks == 1)}) {
      const Product product(shape);
      EXPECT_TRUE(product.is_exact(run(product, shape, config, 1)));
    }
  }
}

TEST_F(Wgmma, SmallOverlappedPackingAndWaveBarrier) {
  const Config config{.width = 128, .overlap_rate = 1 << 20, .wave_barrier = true, .split = {}};
  for (GemmShape shape : {packed(2181, 259, 67), packed(131, 1501, 67, GEMMSWEEP_TF32, true),
                          packed(2181, 259, 67, GEMMSWEEP_BFLOAT16, true, true)}) {
    shape.alignment_a = shape.alignment_b = 0;
    ASSERT_GT(Geometry(shape, config, 4).strips.count(), 0);
    const Product product(shape);
    EXPECT_TRUE(product.is_exact(run(product, shape, config, 4)));
  }
}

// The blocks that run first can neither meet the others at the barrier nor wait for their strips.
TEST_F(Wgmma, APlanForMoreBlocksThanTheCardHoldsStillEnds) {
  const GemmShape shape = packed(6001, 5001, 131);
  const Config config{.width = 128, .overlap_rate = 1 << 20, .wave_barrier = true, .split = {1, 1}};
  const Product product(shape);
  EXPECT_TRUE(product.is_exact(run(product, shape, config, (3 * device_.multiprocessors) + 1)));
}

}  // namespace
}  // namespace gemmsweep::kernels::wgmma
