// The one epilogue of every family's fused products. It works on the sums that a thread holds, a
// term at a time, so that a term which is absent costs one branch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernels/common/precision.cuh"
#include "kernels/common/terms.hpp"

namespace gemmsweep::kernels {

// Where in C a thread's first sum belongs. A pattern gives the others' places from there.
struct Corner {
  std::int64_t row, col;
  int batch;
  int rows, cols;   // that lie in C from here on; may be negative
  int row_gap = 1;  // between the pattern's rows

  [[nodiscard]] __device__ bool has_row(int index) const { return index * row_gap < rows; }
  [[nodiscard]] __device__ int cols_in_row(int index) const { return has_row(index) ? cols : 0; }
  [[nodiscard]] __device__ std::int64_t offset(std::int64_t ld, std::int64_t batch_stride) const {
    return (batch * batch_stride) + (col * ld) + row;
  }
  [[nodiscard]] __device__ Corner transposed() const { return {col, row, batch, cols, rows}; }
};

// Visits a pattern's places in a matrix, each once and in order. Steps take far less code than an
// address for each place. The rows of a transposed pattern, and of its corner, are C's columns.
template <class Element, class Pattern>
class Walk {
 public:
  __device__ Walk(Element* matrix, std::int64_t ld, std::int64_t batch_stride, const Corner& at)
      : col_step_(Pattern::kTransposed ? 1 : ld) {
    matrix += (Pattern::kTransposed ? at.transposed() : at).offset(ld, batch_stride);
#pragma unroll
    for (int row = 0; row < Pattern::kRows; ++row) {
      next_[row] = matrix + (row * at.row_gap * (Pattern::kTransposed ? ld : 1));
      cols_[row] = at.cols_in_row(row);
    }
  }

  // Zero beyond the edge.
  [[nodiscard]] __device__ std::remove_const_t<Element> load(int sum) {
    std::remove_const_t<Element> element{};
    if (inside(sum)) element = *next_[Pattern::row(sum)];
    advance(sum);
    return element;
  }

  __device__ void store(int sum, Element element) {
    if (inside(sum)) *next_[Pattern::row(sum)] = element;
    advance(sum);
  }

 private:
  [[nodiscard]] __device__ bool inside(int sum) const {
    return Pattern::col(sum) < cols_[Pattern::row(sum)];
  }
  __device__ void advance(int sum) {
    next_[Pattern::row(sum)] += Pattern::cols_to_next(sum) * col_step_;
  }

  Element* next_[Pattern::kRows];
  int cols_[Pattern::kRows];
  std::int64_t col_step_;
};

// The pattern of sums that lie side by side in one row.
struct AlongRow {
  static constexpr bool kTransposed = false;
  static constexpr int kRows = 1;
  static constexpr int row(int /*sum*/) { return 0; }
  static constexpr int col(int sum) { return sum; }
  static constexpr int cols_to_next(int /*sum*/) { return 1; }  // in the same row
};

// Calls body<Out>() with the type of C, among those that T can give.
template <class T, class Body>
__device__ void with_output_type(const Terms& terms, const Body& body) {
  if constexpr (sizeof(T) < sizeof(float)) {
    if (terms.type != GEMMSWEEP_FLOAT32) {
      if constexpr (std::is_same_v<T, E4m3>) {
        if (terms.type == GEMMSWEEP_FLOAT16) return body.template operator()<__half>();
      }
      return body.template operator()<OutputOf<T>>();
    }
  }
  body.template operator()<float>();
}

// x (1 + tanh u) / 2 is x / (1 + exp(-2u)), which loses no digits where x is negative.
__device__ inline float gelu(float x) {
  constexpr float kLinear = -2 * 0.7978845608F * 1.4426950409F;  // the root of 2 / pi, and log2 e
  float power = x * fmaf(x * x, 0.044715F * kLinear, kLinear);
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  float share = 1 + power;
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(share));
  return x * share;
}

template <class T, class Pattern, int kCount>
__device__ void scale_and_add_bias(const Terms& terms, float (&sums)[kCount], const Corner& at) {
  float factors[Pattern::kRows];
  float biases[Pattern::kRows];
#pragma unroll
  for (int i = 0; i < Pattern::kRows; ++i) {
    const std::int64_t row = at.has_row(i) ? at.row + (i * at.row_gap) : 0;
    factors[i] = terms.alpha;
    if constexpr (std::is_same_v<T, E4m3>) {
      if (terms.scales == GEMMSWEEP_TENSOR_SCALES) factors[i] *= *terms.scales_a * *terms.scales_b;
      if (terms.scales == GEMMSWEEP_ROW_SCALES) factors[i] *= terms.scales_a[row];
    }
    biases[i] = -0.0F;  // changes no sum, not even a zero's sign
    if (terms.bias == nullptr) continue;
    with_output_type<T>(terms, [&]<class Out>() {
      biases[i] = static_cast<float>(static_cast<const Out*>(terms.bias)[row]);
    });
  }
  if (std::is_same_v<T, E4m3> && terms.scales == GEMMSWEEP_ROW_SCALES) {
    // The same scales for each row.
    Walk<const float, Pattern> of_cols(terms.scales_b, 1, 0, {0, at.col, 0, 1, at.cols, 0});
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] *= of_cols.load(i);
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) {
    sums[i] = fmaf(sums[i], factors[Pattern::row(i)], biases[Pattern::row(i)]);
  }
}

// The same for a transposed pattern, whose sums have had their scales.
template <class T, class Pattern, int kCount>
__device__ void scale_and_add_bias_across(const Terms& terms, float (&sums)[kCount],
                                          const Corner& at) {
  if (terms.bias == nullptr) {
#pragma unroll
    for (float& sum : sums) sum *= terms.alpha;
    return;
  }
  with_output_type<T>(terms, [&]<class Out>() {
    Walk<const Out, Pattern> bias(static_cast<const Out*>(terms.bias), 0, 0, at);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      sums[i] = fmaf(sums[i], terms.alpha, static_cast<float>(bias.load(i)));
    }
  });
}

template <class Out, class Pattern, int kCount>
__device__ void add_addend(const Terms& terms, float (&sums)[kCount], const Corner& at) {
  constexpr int kInFlight = std::min(kCount, 16);
  static_assert(kCount % kInFlight == 0);
  Walk<const Out, Pattern> addend(static_cast<const Out*>(terms.addend), terms.ld,
                                  terms.batch_stride, at);
#pragma unroll
  for (int done = 0; done < kCount; done += kInFlight) {
    Out loaded[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) loaded[i] = addend.load(done + i);
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      sums[done + i] = fmaf(terms.beta, static_cast<float>(loaded[i]), sums[done + i]);
    }
    // Or more is loaded ahead than there are registers for.
    if constexpr (kCount > kInFlight) __syncwarp();
  }
}

// A sum gets the same bits in every pattern.
template <class T, class Pattern, int kCount>
__device__ void apply_terms(const Terms& terms, float (&sums)[kCount], const Corner& at) {
  if constexpr (Pattern::kTransposed) {
    scale_and_add_bias_across<T, Pattern>(terms, sums, at);
  } else {
    scale_and_add_bias<T, Pattern>(terms, sums, at);
  }
  if (terms.addend != nullptr) {
    with_output_type<T>(terms, [&]<class Out>() { add_addend<Out, Pattern>(terms, sums, at); });
  }
  if (terms.activation == GEMMSWEEP_RELU) {
#pragma unroll
    for (float& sum : sums) sum = sum < 0 ? 0 : sum;  // keeps a NaN
  } else if (terms.activation == GEMMSWEEP_GELU) {
#pragma unroll
    for (float& sum : sums) sum = gelu(sum);
  }
}

template <class Out, class Pattern, int kCount>
__device__ void store_sums(Walk<Out, Pattern> c, const float (&sums)[kCount]) {
#pragma unroll
  for (int i = 0; i < kCount; ++i) c.store(i, static_cast<Out>(sums[i]));
}

// The whole way to C, for a few sums of one row.
template <class T, int kCount>
__device__ void finish_along_row(const Terms& terms, float (&sums)[kCount], const Corner& at) {
  apply_terms<T, AlongRow>(terms, sums, at);
  with_output_type<T>(terms, [&]<class Out>() {
    store_sums<Out, AlongRow>({static_cast<Out*>(terms.c), terms.ld, terms.batch_stride, at}, sums);
  });
}

}  // namespace gemmsweep::kernels
