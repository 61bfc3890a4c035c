// How the wgmma kernel lays out shared memory.
//
// Everything is made of 128-byte lines in the hardware's 128-byte swizzle, which the TMA copies
// write and wgmma reads. A pipeline stage holds one k-block (128 bytes of k) of A, then of B.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/arithmetic.hpp"

namespace gemmsweep::kernels::wgmma {

inline constexpr int kWarpgroupWarps = 4;
inline constexpr int kWarpgroupThreads = kWarpgroupWarps * kWarpThreads;
inline constexpr int kConsumerRows = 64;  // of C, for each computing warpgroup
inline constexpr int kMaxConsumers = 2;
inline constexpr int kSliceBytes = 32;  // of k, for each wgmma
inline constexpr int kSlices = kLineBytes / kSliceBytes;
inline constexpr int kChunksPerLine = kLineBytes / kVectorBytes;
inline constexpr int kSwizzleLines = 8;
inline constexpr int kSharedLimit = 227 * 1024;
inline constexpr int kSharedForTwo = 113 * 1024;  // each block also takes 1 KB for the system
inline constexpr int kMinStages = 4;              // that the largest tile leaves room for
inline constexpr int kMaxStages = 16;
inline constexpr int kBarrierBytes = 8;

// 16-bit results leave through a buffer for each warpgroup, with a line for each column.
inline constexpr int kStoreColumns = 16;  // of one stmatrix, and of one TMA store
inline constexpr int kOutputColumns = 128;
inline constexpr int kOutputBytes = kOutputColumns * kLineBytes;

// Block scales follow a stage's panels.
inline constexpr int kScalesBytes = kSwizzleLines * kLineBytes;

// Where byte `byte` of line `line` lies.
constexpr int swizzled(int line, int byte) {
  return (line * kLineBytes) + (byte ^ (line % kSwizzleLines * kVectorBytes));
}

// One operand's part of a stage. A k-major panel is one box with a line for each row or column of
// C. Any other has a square box, with a line for each k, for every 128 bytes of rows or columns.
struct Panel {
  bool k_major = true;
  int boxes = 1, box_lines = 0;

  constexpr Panel() = default;
  constexpr Panel(int extent, bool along_k, int element_bytes)
      : k_major(along_k),
        boxes(along_k ? 1 : ceil_div(extent * element_bytes, kLineBytes)),
        box_lines(along_k ? extent : kLineBytes / element_bytes) {}

  [[nodiscard]] constexpr int box_bytes() const { return box_lines * kLineBytes; }
  [[nodiscard]] constexpr int bytes() const { return boxes * box_bytes(); }

  struct Part {
    int bytes;  // that arrive in the stage, from this block and its partner
    int boxes;  // that this block loads
    bool cut;   // whether its box is the short one
  };

  // What is loaded when only `inside` rows or columns lie in the matrix, by a block whose share is
  // `lines` of each box, from `first_line` on. A TMA copy takes several times longer to fill a
  // line with zeros than to load one, and stale lines reach only sums that are never stored.
  [[nodiscard]] constexpr Part part(int inside, int first_line, int lines,
                                    int line_elements) const {
    if (k_major) {
      return {std::clamp(inside, 0, box_lines) * kLineBytes, inside > first_line ? 1 : 0,
              inside < first_line + lines};
    }
    const int needed = std::min(ceil_div(std::max(inside, 0), line_elements), boxes);
    return {needed * box_bytes(), needed, false};
  }
};

// A block's shared memory: the barriers, an output buffer for each consumer, then the stages.
struct SharedLayout {
  static constexpr int kOutputs = kSwizzleLines * kLineBytes;
  static_assert(2 * kMaxStages * kBarrierBytes <= kOutputs);

  int first_stage = 0, stage_bytes = 0, stages = 0, b_panel = 0;

  constexpr SharedLayout() = default;
  constexpr SharedLayout(const Panel& a, const Panel& b, int output_buffers, int most_stages,
                         int room = kSharedLimit, bool block_scales = false)
      : first_stage(kOutputs + (output_buffers * kOutputBytes)),
        stage_bytes(a.bytes() + b.bytes() + (block_scales ? kScalesBytes : 0)),
        stages(clamp_count((room - first_stage) / stage_bytes, most_stages)),
        b_panel(a.bytes()) {}

  [[nodiscard]] constexpr int bytes() const { return first_stage + (stages * stage_bytes); }
};

// A wgmma matrix descriptor without its address, which is added in units of 16 bytes. The leading
// offset goes from box to box of a 16-bit panel that is not k-major, and the stride from one group
// of eight lines to the next.
constexpr std::uint64_t descriptor_template() {
  constexpr std::uint64_t kLeading = Panel(kConsumerRows, false, 2).box_bytes() / kVectorBytes;
  constexpr std::uint64_t kStride = kSwizzleLines * kLineBytes / kVectorBytes;
  constexpr std::uint64_t kSwizzle128 = 1;
  return kLeading << 16U | kStride << 32U | kSwizzle128 << 62U;
}

// From one wgmma's inputs to the next one's, within a panel.
constexpr int slice_stride(bool k_major, int element_bytes) {
  return k_major ? kSliceBytes : kSliceBytes / element_bytes * kLineBytes;
}

// Where in the output buffer a lane tells stmatrix to put one column of eight rows.
constexpr int matrix_column(int warp, int lane) {
  return swizzled((lane / 16 * 8) + (lane % 8), ((2 * warp) + (lane / 8 % 2)) * kVectorBytes);
}

// The same for a transposed tile, whose 64 rows are lines. `part` counts its columns by sixteen.
constexpr int matrix_row(int warp, int lane, int part) {
  return swizzled((part / 4 * kConsumerRows) + (warp * 16) + (lane % 16),
                  ((part % 4 * 2) + (lane / 16)) * kVectorBytes);
}

// What thread `slot` of eight writes of a 16-bit column of up to 64 `rows`, whose first aligned
// address is at row `head`: an aligned vector, row `slot` before the vectors, and a row after them.
struct ColumnShare {
  int vector_row, tail_row;
  bool has_vector, has_head, has_tail;
};

constexpr ColumnShare column_share(int slot, int head, int rows) {
  const int vector_row = head + (slot * 8);
  const int tail_row = head + (rows > head ? (rows - head) / 8 * 8 : 0) + slot;
  return {vector_row, tail_row, vector_row + 8 <= rows, slot < head && slot < rows,
          tail_row < rows};
}

// When tf32 A comes through registers, we choose which row of the warpgroup's 64 a lane loads:
// the first of two adjacent ones, placed so that a half-warp's 8-byte loads meet no bank twice.
constexpr int register_row(int warp, int lane) {
  const int group = lane / 4;
  return (warp / 2 * 32) + (group / 2 % 2 * 16) + (warp % 2 * 8) + (group / 4 * 4) +
         (group % 2 * 2);
}

// Where row `row` and depth `k` of such a panel lie.
constexpr int register_source(int row, int k) {
  constexpr int kBoxRows = kLineBytes / 4;
  return (row / kBoxRows * kBoxRows * kLineBytes) + swizzled(k, row % kBoxRows * 4);
}

}  // namespace gemmsweep::kernels::wgmma
