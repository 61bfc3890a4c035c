#include "kernels/common/tiled/plan.hpp"

#include <array>
#include <utility>

#include "kernels/common/launch.cuh"
#include "kernels/common/tiled/choose.hpp"
#include "kernels/common/tiled/split_k.hpp"
#include "kernels/pack/packing.hpp"
#include "kernels/pack/split.hpp"

namespace gemmsweep::kernels::tiled {
namespace {

Source source_of(const PackedOperand& operand, const void* original, void* workspace) {
  const Operand& packed = operand.packed;
  return {.data = packed_data(operand, original, workspace),
          .span_bytes = packed.span_bytes(),
          .ld_bytes = packed.ld * packed.element_bytes,
          .batch_bytes = packed.batch_stride * packed.element_bytes};
}

class Plan final : public GemmPlan {
 public:
  // Runs the first of the choices.
  Plan(const Instances& instances, const GemmShape& shape, const DeviceLimits& device,
       std::vector<Choice> choices)
      : GemmPlan(shape),
        instances_(instances),
        device_(device),
        choices_(std::move(choices)),
        kernel_(instances.kernel(shape.input, choice())),
        setup_(allow_shared_bytes(kernel_, choice().most_shared_bytes())) {}

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return static_cast<std::size_t>(choice().workspace_bytes());
  }

  [[nodiscard]] Math math() const override {
    return shape().input == GEMMSWEEP_FLOAT32 ? Math::split_float16 : Math::native;
  }

  [[nodiscard]] std::vector<std::unique_ptr<GemmPlan>> alternatives() const override {
    std::vector<std::unique_ptr<GemmPlan>> plans;
    for (std::size_t i = 1; i < choices_.size(); ++i) {
      plans.push_back(plan(instances_, shape(), device_, choices_[i]));
    }
    return plans;
  }

 private:
  [[nodiscard]] const Choice& choice() const { return choices_.front(); }

  [[nodiscard]] Output output_for(const GemmBuffers& buffers) const {
    const GemmShape& gemm = shape();
    const bool transposed = choice().transposed;
    return {.c = buffers.c,
            .rows = choice().a().extent(),
            .cols = choice().b().extent(),
            .row_step = transposed ? gemm.ldc : 1,
            .col_step = transposed ? 1 : gemm.ldc,
            .batch_step = gemm.stride_c,
            .transposed = transposed,
            .aligned = !transposed && operand_c(gemm).aligned_to(kVectorBytes),
            .op = output_op_for(gemm, choice().packing, buffers.workspace)};
  }

  [[nodiscard]] PartialSums partial_sums_in(void* workspace) const {
    if (choice().parts == 1) return {};
    const std::int64_t matrix = choice().partial_rows() * choice().b().extent();
    char* const after_copies = static_cast<char*>(workspace) + choice().packing.bytes();
    return {.data = reinterpret_cast<float*>(after_copies),
            .col_step = choice().partial_rows(),
            .batch_step = matrix,
            .part_step = matrix * shape().batch};
  }

  [[nodiscard]] Params params_for(const GemmBuffers& buffers) const {
    constexpr int kBandElements = 2048;
    const Choice& way = choice();
    Params params{.a = source_of(way.packing.a, buffers.a, buffers.workspace),
                  .b = source_of(way.packing.b, buffers.b, buffers.workspace),
                  .k = way.a().k(),
                  .part_k = way.part_k,
                  .order = {way.tile_rows(), way.tile_cols(), kBandElements / way.tiling.m},
                  .in_step = either_in_step(way.packing, way.tiling),
                  .output = output_for(buffers),
                  .partial = partial_sums_in(buffers.workspace),
                  .terms = terms_of(shape(), buffers)};
    if (way.transposed) std::swap(params.a, params.b);
    return params;
  }

  [[nodiscard]] cudaError_t enqueue(const GemmBuffers& buffers,
                                    cudaStream_t stream) const override {
    if (setup_ != cudaSuccess) return setup_;
    const Choice& way = choice();
    const Params params = params_for(buffers);
    const bool early_start = can_start_early(device_);
    // The product may start while the copy ends, unless its few blocks would then crowd onto the
    // first multiprocessors that come free.
    const bool spreads = way.tiling.blocks == 1 ||
                         way.tiles() * way.parts > way.tiling.blocks * device_.multiprocessors;
    const LaunchShape grid{.blocks = way.tiles(),
                           .threads = way.tiling.threads(),
                           .shared_bytes = way.shared_bytes(),
                           .grid_y = static_cast<unsigned>(way.parts),
                           .early_start = early_start && spreads && way.packing.bytes() > 0};
    cudaError_t error = launch_packing(way.packing, buffers, stream, {.early_start = early_start});
    if (error == cudaSuccess) error = launch_kernel(kernel_, grid, stream, params);
    if (error == cudaSuccess && way.parts > 1) {
      error = launch_add_parts(shape().input, params, way.parts, early_start, stream);
    }
    if (error != cudaSuccess || math() == Math::native) return error;
    return launch_plain_float32(shape(), buffers, params.output.op, early_start, stream);
  }

  Instances instances_;
  DeviceLimits device_;
  std::vector<Choice> choices_;
  Kernel kernel_;
  cudaError_t setup_;
};

}  // namespace

std::string refusal(std::string_view family, const GemmShape& shape, const DeviceLimits& device) {
  constexpr std::array kInputs{GEMMSWEEP_FLOAT16, GEMMSWEEP_BFLOAT16, GEMMSWEEP_TF32,
                               GEMMSWEEP_FLOAT32};
  if (std::string why = type_refusal(shape, kInputs); !why.empty()) return why;
  if (shape.groups > 0) return std::string(family) + " has no groups; use wgmma";
  const int needed = first_architecture(shape.input);
  const int compiled = device.compiled_architecture;
  const std::string card = architecture_name(device.architecture);
  const std::string need =
      std::string(family) + " needs " + architecture_name(needed) + " or later for this dtype";
  if (device.architecture < needed) return need + ", and this GPU is " + card;
  if (compiled == 0) return "this build has no code for " + card + ": rebuild it here";
  if (compiled < needed) return need + ", and this build is for " + architecture_name(compiled);
  return {};
}

std::unique_ptr<GemmPlan> plan(const Instances& instances, const GemmShape& shape,
                               const DeviceLimits& device) {
  const bool split = shape.input == GEMMSWEEP_FLOAT32;
  const auto on_tensor_cores = [&](const GemmShape& given) -> std::unique_ptr<GemmPlan> {
    const GemmShape same = with_vectors_along_k(given);
    const std::vector<Tiling> tilings = instances.tilings(device.compiled_architecture, split);
    return std::make_unique<Plan>(instances, same, device, likely_choices(same, tilings, device));
  };
  return split ? float32_plan(shape, on_tensor_cores) : on_tensor_cores(shape);
}

std::unique_ptr<GemmPlan> plan(const Instances& instances, const GemmShape& shape,
                               const DeviceLimits& device, const Choice& choice) {
  return std::make_unique<Plan>(instances, shape, device, std::vector{choice});
}

}  // namespace gemmsweep::kernels::tiled
