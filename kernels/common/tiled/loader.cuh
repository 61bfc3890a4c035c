// Moves one operand's panels from global to shared memory, 16 bytes at a time.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/common/tiled/params.hpp"
#include "kernels/common/tiled/tiling.hpp"
#include "kernels/pack/realign.cuh"

namespace gemmsweep::kernels::tiled {

__device__ inline char* shared_memory() {
  extern __shared__ __align__(kLineBytes) char memory[];
  return memory;
}

// A value that the compiler must keep in a register, since it cannot see how it was made. Each
// instruction that it would spend on making it again takes a cycle from the tensor cores.
__device__ inline std::uint32_t kept(std::uint32_t value) {
  asm("" : "+r"(value));
  return value;
}

__device__ inline std::uint32_t shared_address(int offset) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(shared_memory())) + offset;
}

// One thread's chunks of each panel: it keeps its place within a line, and takes every
// kLineStep-th line.
template <Tiling kTiling, int kExtent, bool kAlongK, int kElementBytes>
class PanelWalk {
 public:
  static constexpr Panel kPanel = kTiling.panel(kExtent, kAlongK, kElementBytes);
  static constexpr bool kKMajor = kAlongK;
  static constexpr int kPitch = kPanel.pitch;
  static constexpr int kBytes = kPanel.bytes();

  // The panels cover [first, first + kExtent) of the operand's `extent` rows or columns, and
  // [first_k, first_k + k) of its depth.
  __device__ PanelWalk(const Source& source, std::int64_t batch, std::int64_t first,
                       std::int64_t extent, std::int64_t first_k, std::int64_t k)
      : source_(source) {
    const int line = static_cast<int>(threadIdx.x) / kChunksPerLine;
    const int byte = static_cast<int>(threadIdx.x) % kChunksPerLine * kVectorBytes;
    constexpr Panel kLayout = kPanel;
    first_target_ = kept(shared_address(kLayout.offset(line, byte)));
    next_ = source.data + (batch * source.batch_bytes) + (line * source.ld_bytes) + byte +
            ((kKMajor ? first : first_k) * source.ld_bytes) +
            ((kKMajor ? first_k : first) * kElementBytes);
    if constexpr (kKMajor) {
      inside_ = clamp_count(extent - first - line, kLines);
      k_left_ = (k * kElementBytes) - byte;
    } else {
      inside_ = clamp_count(((extent - first) * kElementBytes) - byte, kVectorBytes);
      k_left_ = k - line;
    }
  }

  __device__ void skip(std::int64_t panels) {
    next_ += panels * (kKMajor ? kTiling.depth_bytes : kLines * source_.ld_bytes);
    k_left_ -= panels * (kKMajor ? kTiling.depth_bytes : kLines);
  }

 protected:
  static constexpr int kLines = kPanel.lines;
  static constexpr int kChunksPerLine = kPanel.line_bytes / kVectorBytes;
  static constexpr int kLineStep = kTiling.threads() / kChunksPerLine;
  static constexpr int kChunks = kLines / kLineStep;
  static_assert(kLineStep * kChunksPerLine == kTiling.threads() && kChunks * kLineStep == kLines);
  static_assert(kLineStep % kPanel.period() == 0, "a thread's lines must be swizzled alike");

  [[nodiscard]] __device__ const char* address(int chunk) const {
    return next_ + (chunk * kLineStep * source_.ld_bytes);
  }

  // How many of this thread's chunks reach into the matrix, and how far.
  [[nodiscard]] __device__ int chunks() const {
    return ceil_div(kKMajor ? inside_ : clamp_count(k_left_, kLines), kLineStep);
  }
  [[nodiscard]] __device__ int line_bytes() const {
    return kKMajor ? clamp_count(k_left_, kVectorBytes) : inside_;
  }
  [[nodiscard]] __device__ int bytes(int chunk) const {
    return chunk < chunks() ? line_bytes() : 0;
  }

  // A panel is named by its offset in shared memory.
  [[nodiscard]] __device__ std::uint32_t target(int panel, int chunk) const {
    return first_target_ + panel + (chunk * kLineStep * kPitch);
  }

  __device__ void store(int panel, int chunk, const uint4& vector) const {
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(target(panel, chunk)),
                 "r"(vector.x), "r"(vector.y), "r"(vector.z), "r"(vector.w)
                 : "memory");
  }

  const Source& source_;
  const char* next_;
  std::int64_t k_left_;  // from this thread's first chunk: bytes if lines run along k, else lines
  int inside_;           // the same for the other dimension: lines, or else bytes
  std::uint32_t first_target_;
};

template <bool kBypassL1>
__device__ void copy_if(bool wanted, std::uint32_t to, const char* from) {
#define GEMMSWEEP_COPY(level)                                             \
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p cp.async." level \
               ".shared.global.L2::128B [%0], [%1], 16; }" ::"r"(to),     \
               "l"(from), "r"(static_cast<int>(wanted)))
  if constexpr (kBypassL1) GEMMSWEEP_COPY("cg");
  if constexpr (!kBypassL1) GEMMSWEEP_COPY("ca");
#undef GEMMSWEEP_COPY
}

// From an aligned operand. Only the last panel needs zeros: in the others, what lies beyond the
// edge of the matrix reaches only sums that are never stored.
template <Tiling kTiling, int kExtent, bool kAlongK, int kElementBytes>
class AlignedLoader : public PanelWalk<kTiling, kExtent, kAlongK, kElementBytes> {
  using Walk = PanelWalk<kTiling, kExtent, kAlongK, kElementBytes>;
  static constexpr bool kAsync = kTiling.loader == Loader::async;

 public:
  using Walk::Walk;

  __device__ void start_last(int panel, int panels) const {
    AlignedLoader last = *this;
    last.skip(panels - 1);
    // A whole vector might reach past the operand's end.
    if (last.line_bytes() % kVectorBytes != 0) {
#pragma unroll 2
      for (int i = 0; i < Walk::kChunks; ++i) {
        this->store(panel, i, gather_elements<kElementBytes>(last.address(i), last.bytes(i)));
      }
      return;
    }
#pragma unroll
    for (int i = 0; i < Walk::kChunks; ++i) {
      const bool inside = last.bytes(i) > 0;
      if constexpr (kAsync) {
        // With a short k, every thin tile reads the same few lines, which one slice of L2 holds.
        copy_if<!kTiling.is_thin()>(inside, this->target(panel, i), last.address(i));
        if (!inside) this->store(panel, i, uint4{});
      } else {
        this->store(panel, i, inside ? load_vector(last.address(i)) : uint4{});
      }
    }
  }

  // With cp.async: starts part `part` of `parts` of the next panel, if it is `wanted`. Parts go in
  // order.
  template <bool kBypassL1>
  __device__ void start(int panel, bool wanted, int part = 0, int parts = 1) {
#pragma unroll
    for (int i = 0; i < Walk::kChunks; ++i) {
      if (i * parts / Walk::kChunks != part) continue;
      copy_if<kBypassL1>(is_inside(i, wanted), this->target(panel, i), this->next_);
      advance(i);
    }
  }

  // Without: the next panel waits in registers until finish().
  __device__ void prefetch(bool wanted) {
#pragma unroll
    for (int i = 0; i < Walk::kChunks; ++i) {
      if (is_inside(i, wanted)) vectors_[i] = load_vector(this->next_);
      advance(i);
    }
  }

  __device__ void finish(int panel) const {
#pragma unroll
    for (int i = 0; i < Walk::kChunks; ++i) this->store(panel, i, vectors_[i]);
  }

 private:
  __device__ static uint4 load_vector(const char* address) {
    return __ldg(reinterpret_cast<const uint4*>(address));
  }

  [[nodiscard]] __device__ bool is_inside(int chunk, bool wanted) const {
    return (wanted ? this->inside_ : 0) > (kAlongK ? chunk * Walk::kLineStep : 0);
  }

  // To the chunk after this one, which may be the next panel's first.
  __device__ void advance(int chunk) {
    const std::int64_t ld_bytes = this->source_.ld_bytes;
    this->next_ += Walk::kLineStep * ld_bytes;
    if (kAlongK && chunk == Walk::kChunks - 1) {
      this->next_ += kTiling.depth_bytes - (Walk::kLines * ld_bytes);
    }
    asm("" : "+l"(this->next_));  // or the compiler keeps a pointer for each chunk
  }

  uint4 vectors_[Walk::kChunks] = {};
};

// From an operand of any alignment, through registers, with zeros beyond every edge.
template <Tiling kTiling, int kExtent, bool kAlongK, int kElementBytes>
class RealigningLoader : public PanelWalk<kTiling, kExtent, kAlongK, kElementBytes> {
  using Walk = PanelWalk<kTiling, kExtent, kAlongK, kElementBytes>;
  static_assert(Walk::kLineStep * kElementBytes % kVectorBytes == 0);

 public:
  using Walk::Walk;

  __device__ void prefetch() {
    const Source& source = this->source_;
    loads_.start(this->next_, Walk::kLineStep * source.ld_bytes, this->chunks(), this->line_bytes(),
                 {source.data, source.data + source.span_bytes});
    this->skip(1);
  }

  __device__ void finish(int panel) const {
    uint4 vectors[Walk::kChunks];
    loads_.finish(vectors);
#pragma unroll
    for (int i = 0; i < Walk::kChunks; ++i) this->store(panel, i, vectors[i]);
  }

 private:
  UnalignedLoads<kElementBytes, Walk::kChunks> loads_;
};

template <Tiling kTiling, int kExtent, bool kAlongK, int kElementBytes>
using PanelLoader = std::conditional_t<kTiling.loader == Loader::realigning,
                                       RealigningLoader<kTiling, kExtent, kAlongK, kElementBytes>,
                                       AlignedLoader<kTiling, kExtent, kAlongK, kElementBytes>>;

}  // namespace gemmsweep::kernels::tiled
