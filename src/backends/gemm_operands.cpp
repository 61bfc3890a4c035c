#include "backends/gemm_operands.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/sizes.hpp"

namespace gemmsweep {
namespace {

using reference::CompareJob;
using reference::guard_bytes;
using reference::View;

// Up to this width, folding would save too little to be worth its memory.
constexpr std::int64_t widest_unfolded = 256;
// No checksum survives an activation, so there a whole comparison may take this much longer.
constexpr double patience_with_activation = 256;

View view_of(const void* data, const Storage& storage, bool transposed) {
  const View view{.data = data,
                  .scalar = storage.scalar,
                  .rows = storage.rows,
                  .cols = storage.cols,
                  .row_step = 1,
                  .col_step = storage.ld,
                  .batch_step = storage.stride()};
  return transposed ? view.transposed() : view;
}

// An input of a convolution as its product reads it: as A, a row for each pixel or filter.
View conv_view(const void* data, const Convolution& conv, bool is_a) {
  const Gemm product = product_of(conv);
  const bool image = is_a == conv.image_is_a();
  const View view{.data = data,
                  .scalar = traits_of(conv.dtype).input,
                  .rows = is_a ? product.m : product.n,
                  .cols = product.k,
                  .row_step = product.k,
                  .col_step = 1,
                  .batch_step = image ? conv.in_channels * conv.height * conv.width : 0,
                  .is_patches = image,
                  .patches = {conv}};
  return is_a ? view : view.transposed();
}

View input_view(const void* data, const Problem& problem, bool is_a) {
  if (const auto* conv = problem.as<Convolution>()) return conv_view(data, *conv, is_a);
  return is_a ? view_of(data, storage_a(problem), transposes_a(problem.gemm().layout))
              : view_of(data, storage_b(problem), transposes_b(problem.gemm().layout));
}

// Of op(A) or op(B).
reference::Factors factors_of(const float* data, const Gemm& gemm, bool is_a) {
  constexpr int shift = std::countr_zero(static_cast<std::uint64_t>(scale_block));
  if (gemm.scales == Scales::row) return {data, is_a ? 1 : 0, is_a ? 0 : 1};
  if (gemm.scales != Scales::block) return {data};
  return is_a ? reference::Factors{data, storage_scales_a(gemm).ld, 1, shift, shift}
              : reference::Factors{data, storage_scales_b(gemm).ld, 1, shift, 0};
}

CompareJob transposed(CompareJob job) {
  std::swap(job.a, job.b);
  for (View* view : {&job.a, &job.b, &job.c, &job.addend, &job.bias}) *view = view->transposed();
  return job;
}

CompareJob columns_of(CompareJob job, std::int64_t first, std::int64_t count) {
  for (View* view : {&job.b, &job.c, &job.addend, &job.bias}) {
    view->origin.col += first;
    view->cols = count;
  }
  return job;
}

CompareJob part_of(CompareJob job, const GroupPart& part) {
  job.a.origin.batch = part.group;
  return columns_of(job, part.first_column, part.gemm.n);
}

// The sizes of random values.
struct Magnitudes {
  double a = 1, terms = 1, scales_a = 1;
};

Magnitudes magnitudes_for(const Gemm& gemm) {
  // Sums grow as the root of k: beyond 2^24 terms they would overflow a float16.
  const double root = std::sqrt(static_cast<double>(gemm.k));
  const double a = std::min(1.0, 0x1p12 / root);
  // As in a trained layer, products are then about 1. Larger ones would drown a bias in their
  // rounding, and make GELU look like ReLU. A power of two leaves the mantissas as they are.
  const double shrink = std::exp2(-std::ceil(std::log2(root)));
  if (gemm.scales != Scales::none) return {.scales_a = shrink};
  if (gemm.epilogue == Epilogue::none && gemm.beta == 0) return {.a = a};
  // 8 bits have no room for that, so the terms grow instead.
  if (bytes_of(storage_a(gemm).scalar) > 1) return {.a = shrink};
  return {.a = a, .terms = a * root};
}

// The copies of one operand. The first is last in memory, so that a sanitizer sees a read past it.
class Copies {
 public:
  Copies(DeviceOps& ops, const Storage& storage, int count, std::int64_t alignment = full_alignment,
         std::int64_t guard = 0)
      : storage_(storage),
        offset_(std::max<std::int64_t>(alignment, bytes_of(storage.scalar)) % full_alignment),
        stride_(round_up(storage.bytes(), full_alignment)),
        first_((stride_ * (count - 1)) + guard),
        memory_(storage.elements() > 0 ? ops.allocate(offset_ + first_ + storage.bytes() + guard)
                                       : Memory(nullptr, nullptr)) {}

  [[nodiscard]] const Storage& storage() const { return storage_; }
  // Null for an operand that the problem lacks.
  [[nodiscard]] std::byte* data(int copy) const {
    if (!memory_) return nullptr;
    return memory_.get() + offset_ + (copy == 0 ? first_ : stride_ * (copy - 1));
  }
  template <class Element>
  [[nodiscard]] const Element* as(int copy) const {
    return static_cast<const Element*>(static_cast<const void*>(data(copy)));
  }

 private:
  Storage storage_;
  std::int64_t offset_;
  std::int64_t stride_;
  std::int64_t first_;
  Memory memory_;
};

class GemmOperands final : public Operands {
 public:
  GemmOperands(DeviceOps& ops, const Problem& problem, int copies)
      : ops_(ops),
        problem_(problem),
        product_(product_of(problem)),
        copies_(copies),
        a_(ops, storage_a(problem), copies, product_.address_alignment),
        b_(ops, storage_b(problem), copies, product_.address_alignment),
        c_(ops, storage_c(problem), copies, product_.address_alignment, guard_bytes),
        addend_(ops, storage_addend(product_), copies, product_.address_alignment),
        bias_(ops, storage_bias(product_), copies),
        scales_a_(ops, storage_scales_a(product_), copies),
        scales_b_(ops, storage_scales_b(product_), copies),
        group_ends_(ops, {Scalar::int32, 1, std::ssize(product_.groups)}, 1) {}

  [[nodiscard]] int copies() const override { return copies_; }

  [[nodiscard]] Buffers buffers(int copy) const override {
    return {.a = a_.data(copy),
            .b = b_.data(copy),
            .c = c_.data(copy),
            .addend = addend_.data(copy),
            .bias = bias_.data(copy),
            .scales_a = scales_a_.as<float>(copy),
            .scales_b = scales_b_.as<float>(copy),
            .group_ends = group_ends_.as<std::int32_t>(0)};
  }

  void fill(Fill fill, std::int64_t seed) override {
    const auto draw = [&](const Copies& operand, int stream, Fill how, double scale, double mean) {
      for (int copy = 0; copy < copies_ && operand.data(copy) != nullptr; ++copy) {
        ops_.fill({operand.data(copy), operand.storage(), how, reference::random_bits(seed, stream),
                   scale, mean});
      }
    };
    const Magnitudes sizes = magnitudes_for(product_);
    draw(a_, 0, fill, sizes.a, 0);
    draw(b_, 1, fill, 1, 0);
    // Neither the product nor beta times the addend may drown the other, and a float16 must hold
    // it.
    draw(addend_, 4, fill, sizes.terms / std::max(std::abs(product_.beta), sizes.terms / 0x1p12),
         0);
    draw(bias_, 5, fill, sizes.terms, 0);
    // Neither comes near 1, so a scale that is left out shows.
    draw(scales_a_, 6, Fill::uniform, sizes.scales_a / 6, sizes.scales_a / 3);
    draw(scales_b_, 7, Fill::uniform, 1.5, 3);
    std::vector<std::int32_t> ends(product_.groups.begin(), product_.groups.end());
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    if (!ends.empty()) ops_.upload(group_ends_.data(0), ends.data(), group_ends_.storage().bytes());
    ops_.wait();
  }

  void poison() override {
    ops_.set(c_.data(0) - guard_bytes, reference::poison_byte(c_.storage().scalar),
             c_.storage().bytes() + (2 * guard_bytes));
  }

  [[nodiscard]] CheckResult inspect(const Tolerance& tolerance, std::int64_t seed) override {
    CheckResult found = ops_.scan({.data = c_.data(0), .storage = c_.storage()});
    const CompareJob whole = job_for(tolerance);
    for (const GroupPart& part : parts_of(product_)) {
      CheckResult own = compare(part_of(whole, part), seed);
      own.example.position.col += part.first_column;
      found += own;
    }
    return found;
  }

 private:
  [[nodiscard]] CompareJob job_for(const Tolerance& tolerance) const {
    CompareJob job{.a = input_view(a_.data(0), problem_, true),
                   .b = input_view(b_.data(0), problem_, false),
                   .c = view_of(c_.data(0), c_.storage(), false),
                   .batch = product_.batch,
                   .tolerance = tolerance,
                   .addend = view_of(addend_.data(0), c_.storage(), false),
                   .bias = view_of(bias_.data(0), c_.storage(), false),
                   .beta = product_.beta,
                   .activation = activation_of(product_.epilogue)};
    job.a.factors = factors_of(scales_a_.as<float>(0), product_, true);
    job.b.factors = factors_of(scales_b_.as<float>(0), product_, false);
    job.bias.col_step = job.bias.batch_step = 0;
    return job;
  }

  CheckResult compare(const CompareJob& job, std::int64_t seed) {
    if (std::min(job.c.rows, job.c.cols) <= widest_unfolded ||
        operations(problem_) <= ops_.quick_operations()) {
      return ops_.compare(job);
    }
    if (job.activation != Activation::none &&
        operations(problem_) <= patience_with_activation * ops_.quick_operations()) {
      return compare_in_slabs(job);
    }
    CheckResult found = compare_bands(job, reference::random_bits(seed, 2));
    CheckResult rows = compare_bands(transposed(job), reference::random_bits(seed, 3));
    std::swap(rows.example.position.row, rows.example.position.col);
    return found += rows;
  }

  // A GPU that drives a display ends a kernel that takes seconds.
  CheckResult compare_in_slabs(const CompareJob& job) {
    constexpr std::int64_t slabs = 8;
    CheckResult found;
    for (std::int64_t slab = 0; slab < slabs; ++slab) {
      const std::int64_t first = job.c.cols * slab / slabs, end = job.c.cols * (slab + 1) / slabs;
      CheckResult own = ops_.compare(columns_of(job, first, end - first));
      own.example.position.col += first;
      found += own;
    }
    return found;
  }

  CheckResult compare_bands(CompareJob job, std::uint64_t seed) {
    const reference::Bands bands{job.c.cols, seed, job.activation == Activation::none};
    std::vector<Memory> sums;
    for (View* view : {&job.b, &job.c, &job.addend, &job.bias}) {
      if (view->data != nullptr) sums.push_back(fold(*view, bands));
    }
    CheckResult found = ops_.compare(job);
    std::int64_t& col = found.example.position.col;
    col = bands.at(col).first;
    return found;
  }

  // Points the view at its folded form, which lives in the returned memory.
  Memory fold(View& view, const reference::Bands& bands) {
    reference::FoldJob job{.source = view, .batch = product_.batch, .bands = bands};
    Memory memory = ops_.allocate(job.count() * std::int64_t{sizeof(reference::Sum)});
    job.sums = static_cast<reference::Sum*>(static_cast<void*>(memory.get()));
    ops_.fold(job);
    view = job.result();
    return memory;
  }

  DeviceOps& ops_;
  Problem problem_;
  Gemm product_;
  int copies_;
  Copies a_, b_, c_, addend_, bias_, scales_a_, scales_b_, group_ends_;
};

}  // namespace

std::unique_ptr<Operands> make_gemm_operands(DeviceOps& ops, const Problem& problem, int copies) {
  return std::make_unique<GemmOperands>(ops, problem, copies);
}

}  // namespace gemmsweep
