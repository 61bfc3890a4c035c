#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <vector>

#include "kernels/wgmma/layout.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

TEST(Swizzle, FlipsAddressBitsFourToSixWithBitsSevenToNine) {
  for (int address = 0; address < 4096; ++address) {
    ASSERT_EQ(swizzled(address / 128, address % 128), address ^ (address >> 3 & 0x70));
  }
}

TEST(Descriptor, HoldsTheOffsetsAndTheSwizzle) {
  EXPECT_EQ(descriptor_template(), 0x4000'0040'0200'0000U);
  EXPECT_EQ(slice_stride(true, 2), 32);
  EXPECT_EQ(slice_stride(false, 2), 16 * kLineBytes);
}

TEST(OutputBuffer, AWarpgroupFillsSixteenColumnsWithoutBankConflicts) {
  std::set<int> places;
  for (int warp = 0; warp < kWarpgroupWarps; ++warp) {
    for (int matrix = 0; matrix < 4; ++matrix) {
      std::set<int> banks;
      for (int lane = matrix * 8; lane < (matrix + 1) * 8; ++lane) {
        places.insert(matrix_column(warp, lane));
        banks.insert(matrix_column(warp, lane) % kLineBytes);
      }
      EXPECT_EQ(banks.size(), 8U);
    }
  }
  EXPECT_EQ(places.size(), 128U);
  EXPECT_EQ(*places.rbegin(), (kStoreColumns * kLineBytes) - kVectorBytes);
}

TEST(Epilogue, ATransposedTileFillsTheBufferWithoutBankConflicts) {
  std::set<int> places;
  for (int part = 0; part < kOutputColumns / kStoreColumns; ++part) {
    for (int matrix = 0; matrix < kWarpgroupThreads / 8; ++matrix) {
      std::set<int> banks;
      for (int thread = matrix * 8; thread < (matrix + 1) * 8; ++thread) {
        const int place = matrix_row(thread / kWarpThreads, thread % kWarpThreads, part);
        places.insert(place);
        banks.insert(place % kLineBytes);
      }
      EXPECT_EQ(banks.size(), 8U);
    }
  }
  EXPECT_EQ(std::ssize(places), kOutputBytes / kVectorBytes);
  EXPECT_EQ(*places.rbegin(), kOutputBytes - kVectorBytes);
}

TEST(ColumnShare, WritesEachRowOnceAndNothingElse) {
  for (int head = 0; head < 8; ++head) {
    for (int rows = -70; rows <= kConsumerRows; ++rows) {
      std::vector<int> writes(80);
      for (int slot = 0; slot < 8; ++slot) {
        const ColumnShare share = column_share(slot, head, rows);
        ASSERT_EQ((share.vector_row - head) % 8, 0);
        for (int i = 0; share.has_vector && i < 8; ++i) ++writes.at(share.vector_row + i);
        if (share.has_head) ++writes.at(slot);
        if (share.has_tail) ++writes.at(share.tail_row);
      }
      for (int row = 0; row < 80; ++row)
        ASSERT_EQ(writes[row], row < rows ? 1 : 0) << head << ", " << rows;
    }
  }
}

TEST(RegisterFragments, CoverTheRowsWithoutBankConflicts) {
  std::set<int> rows;
  for (int warp = 0; warp < kWarpgroupWarps; ++warp) {
    for (const int first_lane : {0, 16}) {
      std::set<int> banks;
      for (int lane = first_lane; lane < first_lane + 16; ++lane) {
        const int row = register_row(warp, lane);
        rows.insert({row, row + 1});
        banks.insert(register_source(row, lane % 4) % kLineBytes / 8);
      }
      EXPECT_EQ(banks.size(), 16U);
    }
  }
  EXPECT_EQ(rows.size(), 64U);
  EXPECT_EQ(*rows.rbegin(), 63);
}

// A barrier that expects other bytes than arrive never opens.
TEST(Panel, TheBlocksThatShareItLoadExactlyWhatEachExpects) {
  for (const int extent : {32, 48, 128, 208, 256}) {
    for (const bool k_major : {true, false}) {
      const Panel panel(extent, k_major, 2);
      for (const int sharers : {1, 2}) {
        const int lines = panel.box_lines / sharers;
        for (int inside = -300; inside < 300; ++inside) {
          int arriving = 0;
          for (int share = 0; share < sharers; ++share) {
            const Panel::Part part = panel.part(inside, share * lines, lines, 64);
            arriving += part.boxes * (part.cut ? inside % lines : lines) * kLineBytes;
          }
          ASSERT_EQ(panel.part(inside, 0, lines, 64).bytes, arriving);
          ASSERT_GE(arriving, std::clamp(inside, 0, extent) * kLineBytes);
          ASSERT_LE(arriving, panel.bytes());
        }
      }
    }
  }
}

}  // namespace
}  // namespace gemmsweep::kernels::wgmma
