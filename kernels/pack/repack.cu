// Each thread writes a few aligned 16-byte chunks of the destination, shifted into place from
// aligned loads of the source. Only the ends of a column are written element by element.
#include "kernels/pack/repack.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/common/arithmetic.hpp"
#include "kernels/common/launch.cuh"
#include "kernels/pack/realign.cuh"

namespace gemmsweep::kernels {

// A RepackJob in bytes.
struct ChunkedCopy {
  Bounds source{};
  char* destination = nullptr;
  Pitch from, to;
  bool has_heads = false;  // whether chunk 0 of a column is the part before its first aligned byte
  Divider chunks_per_column;
  SmallDivider blocks_per_group, groups;
  std::int64_t blocks = 0, first_block = 0;
};

struct RepackParams {
  ChunkedCopy jobs[kMaxRepackJobs];
};

namespace {

constexpr int kThreads = 128;
// Columns go in groups. A thread takes the same chunk of columns 16 apart, which are misaligned
// alike.
constexpr int kColumnStep = kVectorBytes;
// A small copy takes as long as one thread, and a larger one as all their instructions.
constexpr int kFewChunks = 2;
constexpr int kManyChunks = 4;
constexpr std::int64_t kSmallCopyBytes = 2 << 20;

template <int kElementBytes>
__device__ void store_chunk(char* address, const uint4& vector, int bytes) {
  if (bytes == kVectorBytes) {
    *reinterpret_cast<uint4*>(address) = vector;
    return;
  }
  constexpr int kStep = kElementBytes < 4 ? kElementBytes : 4;
  const std::uint32_t word[] = {vector.x, vector.y, vector.z, vector.w};
#pragma unroll
  for (int at = 0; at < kVectorBytes; at += kStep) {
    if (at >= bytes) return;
    const std::uint32_t part = word[at / 4] >> (at % 4 * 8);
    if constexpr (kStep == 1) address[at] = static_cast<char>(part);
    if constexpr (kStep == 2) *reinterpret_cast<std::uint16_t*>(address + at) = part & 0xffffU;
    if constexpr (kStep == 4) *reinterpret_cast<std::uint32_t*>(address + at) = part;
  }
}

}  // namespace

template <int kElementBytes, int kChunksPerThread>
__global__ void __launch_bounds__(kThreads)
    repack_matrices(const __grid_constant__ RepackParams params) {
  constexpr int kGroupColumns = kColumnStep * kChunksPerThread;
  let_next_kernel_start();
  int index = 0;
#pragma unroll
  for (int i = 1; i < kMaxRepackJobs; ++i)
    index = blockIdx.x >= params.jobs[i].first_block ? i : index;
  const ChunkedCopy& job = params.jobs[index];
  const auto [all_groups, block] =
      job.blocks_per_group.divide(static_cast<int>(blockIdx.x - job.first_block));
  const auto [matrix, group] = job.groups.divide(all_groups);
  const auto [in_group, chunk] =
      job.chunks_per_column.divide((std::int64_t{block} * kThreads) + threadIdx.x);
  const std::int64_t col = (std::int64_t{group} * kGroupColumns) + in_group;
  if (in_group >= kColumnStep) return;

  char* column = job.destination + (matrix * job.to.batch_stride) + (col * job.to.ld);
  std::int64_t begin = chunk * kVectorBytes;
  int limit = kVectorBytes;
  if (job.has_heads) {
    const int head = bytes_to_alignment(column);
    begin = chunk == 0 ? 0 : begin - kVectorBytes + head;
    if (chunk == 0) limit = head;
  }
  const int bytes = clamp_count(job.to.rows - begin, limit);
  const int cols = clamp_count(job.to.cols - col, kGroupColumns);

  UnalignedLoads<kElementBytes, kChunksPerThread> loads;
  loads.start(job.source.begin + (matrix * job.from.batch_stride) + (col * job.from.ld) + begin,
              kColumnStep * job.from.ld,
              ceil_div(clamp_count(job.from.cols - col, cols), kColumnStep),
              clamp_count(job.from.rows - begin, bytes), job.source);
  uint4 values[kChunksPerThread];
  loads.finish(values);
#pragma unroll
  for (int i = 0; i < kChunksPerThread; ++i) {
    if (i * kColumnStep < cols)
      store_chunk<kElementBytes>(column + (i * kColumnStep * job.to.ld) + begin, values[i], bytes);
  }
}

namespace {

ChunkedCopy cut_into_chunks(const RepackJob& job, int element_bytes, std::int64_t batch,
                            int group_columns) {
  if (job.destination == nullptr || job.to.rows <= 0 || job.to.cols <= 0) return {};
  const auto in_bytes = [&](const Pitch& pitch) {
    return Pitch{pitch.rows * element_bytes, pitch.cols, pitch.ld * element_bytes,
                 batch > 1 ? pitch.batch_stride * element_bytes : 0};
  };
  const Pitch from = in_bytes(job.from);
  const Pitch to = in_bytes(job.to);
  const auto* source = static_cast<const char*>(job.source);
  const std::int64_t span =
      ((batch - 1) * from.batch_stride) + ((from.cols - 1) * from.ld) + from.rows;
  const bool has_heads = reinterpret_cast<std::uintptr_t>(job.destination) % kVectorBytes != 0 ||
                         to.ld % kVectorBytes != 0 || to.batch_stride % kVectorBytes != 0;
  const std::int64_t per_column = ceil_div(to.rows, kVectorBytes) + (has_heads ? 1 : 0);
  const std::int64_t blocks =
      ceil_div(per_column * std::min<std::int64_t>(to.cols, kColumnStep), kThreads);
  const std::int64_t groups = ceil_div(to.cols, group_columns);
  return {.source = {source, source + std::max<std::int64_t>(span, 0)},
          .destination = static_cast<char*>(job.destination),
          .from = from,
          .to = to,
          .has_heads = has_heads,
          .chunks_per_column = Divider(per_column),
          .blocks_per_group = SmallDivider(blocks),
          .groups = SmallDivider(groups),
          .blocks = blocks * groups * batch};
}

template <int kChunks>
cudaError_t launch_repack(std::initializer_list<RepackJob> jobs, int element_bytes,
                          std::int64_t batch, cudaStream_t stream) {
  RepackParams params;
  LaunchShape grid{.blocks = 0, .threads = kThreads};
  const RepackJob* job = jobs.begin();
  for (ChunkedCopy& copy : params.jobs) {
    if (job != jobs.end())
      copy = cut_into_chunks(*job++, element_bytes, batch, kColumnStep * kChunks);
    copy.first_block = grid.blocks;
    grid.blocks += copy.blocks;
  }
  if (grid.blocks == 0) return cudaSuccess;
  switch (element_bytes) {
    case 1:
      return launch_kernel(repack_matrices<1, kChunks>, grid, stream, params);
    case 2:
      return launch_kernel(repack_matrices<2, kChunks>, grid, stream, params);
    case 4:
    case 8:  // as two 4-byte elements
      return launch_kernel(repack_matrices<4, kChunks>, grid, stream, params);
    default:
      return cudaErrorInvalidValue;
  }
}

}  // namespace

cudaError_t repack(std::initializer_list<RepackJob> jobs, int element_bytes, std::int64_t batch,
                   cudaStream_t stream) {
  if (jobs.size() > kMaxRepackJobs) return cudaErrorInvalidValue;
  std::int64_t bytes = 0;
  for (const RepackJob& job : jobs) bytes += job.to.rows * job.to.cols * batch * element_bytes;
  return bytes < kSmallCopyBytes ? launch_repack<kFewChunks>(jobs, element_bytes, batch, stream)
                                 : launch_repack<kManyChunks>(jobs, element_bytes, batch, stream);
}

}  // namespace gemmsweep::kernels
