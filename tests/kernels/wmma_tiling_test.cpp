#include <gtest/gtest.h>

#include <array>

#include "kernels/wmma/tiling.hpp"
#include "shapes.hpp"

namespace gemmsweep::kernels::wmma {
namespace {

constexpr Machine kV100{700, 80, 96 * 1024};
constexpr Machine kH100{900, 132, 227 * 1024};
constexpr std::array kCards{kV100,
                            Machine{750, 40, 64 * 1024},
                            Machine{800, 108, 163 * 1024},
                            Machine{860, 82, 99 * 1024},
                            Machine{890, 128, 99 * 1024},
                            kH100,
                            Machine{1000, 148, 227 * 1024},
                            Machine{1200, 170, 99 * 1024}};

TEST(WmmaTiling, EveryTileFitsItsArchitecture) {
  for (const Machine& card : kCards) {
    for (const GemmShape& shape : test::random_shapes(12)) {
      if (card.architecture < first_architecture(shape.element)) continue;
      for (const TileSize size : kTileSizes) {
        EXPECT_LE(tiling_for(size, card.architecture).shared_bytes(shape), card.shared_bytes)
            << card.architecture;
      }
    }
  }
}

TEST(WmmaTiling, FragmentsAreAlignedAsTheApiRequires) {
  for (const Machine& card : kCards) {
    for (const TileSize size : kTileSizes) {
      const Tiling tiling = tiling_for(size, card.architecture);
      for (const Panel& panel :
           {tiling.panel(tiling.m, true, 2), tiling.panel(tiling.m, false, 2),
            tiling.panel(tiling.n, true, 4), tiling.panel(tiling.n, false, 4)}) {
        EXPECT_EQ(panel.pitch % 16, 0);
        EXPECT_EQ(panel.bytes() % 32, 0);
      }
    }
  }
}

TEST(WmmaTiling, ABuildForTheA100FallsBackOnACardWithLessSharedMemory) {
  EXPECT_EQ(choose_tile_size(test::square(8192), {800, 82, 99 * 1024}), TileSize::medium);
}

TEST(WmmaTiling, TilesGrowWithTheProblem) {
  for (const Machine& card : {kV100, kH100}) {
    EXPECT_EQ(choose_tile_size(test::square(129), card), TileSize::small);
    EXPECT_EQ(choose_tile_size(test::square(768), card), TileSize::medium);
    EXPECT_EQ(choose_tile_size(test::square(8933), card), TileSize::large);
  }
}

TEST(WmmaTiling, ACopyIsInStepWithSharedMemory) {
  const Tiling tiling = tiling_for(TileSize::large, 900);
  const auto steps_with_shared = [&](std::int64_t size) {
    return either_in_step(staging_for(test::square(size), tiling), tiling);
  };
  EXPECT_FALSE(steps_with_shared(8192));
  EXPECT_TRUE(steps_with_shared(8200));
  EXPECT_TRUE(steps_with_shared(8933));
  EXPECT_FALSE(steps_with_shared(8191)) << "its padding has no room";
}

TEST(WmmaTiling, ACopyIsAlignedAndFitsItsScratch) {
  for (const GemmShape& shape : test::random_shapes(150)) {
    const Staging staging = staging_for(shape, tiling_for(TileSize::large, 900));
    EXPECT_LE(staging.bytes(), padded_operand_bytes(shape));
    for (const StagedOperand& operand : {staging.a, staging.b}) {
      EXPECT_TRUE(operand.staged.aligned_to(kVectorBytes));
      EXPECT_GE(operand.staged.ld, operand.staged.length);
      EXPECT_TRUE(operand.copy == Copy::none || operand.staged.span_bytes() <= operand.bytes);
    }
  }
}

TEST(WmmaTiling, CopiesOnlyWhatItCannotRead) {
  const Staging staging =
      staging_for(test::packed(4097, 4096, 4096), tiling_for(TileSize::large, 900));
  EXPECT_EQ(staging.a.copy, Copy::realign);
  EXPECT_EQ(staging.b.copy, Copy::none);
  EXPECT_EQ(staging_for(test::square(129), tiling_for(TileSize::small, 900)).bytes(), 0);
}

}  // namespace
}  // namespace gemmsweep::kernels::wmma
