// The host side of the wgmma kernel: packs the operands, describes them, and launches.
#include "kernels/wgmma/plan.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "kernels/common/launch.cuh"
#include "kernels/pack/packing.hpp"
#include "kernels/pack/split.hpp"
#include "kernels/wgmma/choose.hpp"
#include "kernels/wgmma/params.hpp"
#include "kernels/wgmma/tensor_map.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

Kernel find_kernel(const GemmShape& shape, const Config& config) {
  const bool fused = is_fused(shape);
  if (shape.scales == GEMMSWEEP_BLOCK_SCALES) return block_scaled_kernel(config);
  if (shape.input == GEMMSWEEP_FLOAT16) return float16_kernel(config, fused);
  if (shape.input == GEMMSWEEP_BFLOAT16) return bfloat16_kernel(config, fused);
  if (shape.input == GEMMSWEEP_FLOAT32) return float32_kernel(config);
  return shape.input == GEMMSWEEP_E4M3 ? e4m3_kernel(config, fused) : tf32_kernel(config, fused);
}

// Differs from plan to plan, so that what an aborted product left in the workspace raises no flag.
std::uint64_t new_token() {
  static std::atomic<std::uint64_t> plans{0};
  return ++plans * 0x9e3779b97f4a7c15U;
}

Input input_of(const PackedOperand& operand, const void* data, void* workspace) {
  const auto* begin = static_cast<const char*>(data);
  return {.operand = operand.original,
          .data = begin,
          .end = begin + operand.original.span_bytes(),
          .copy = static_cast<char*>(workspace) + operand.offset,
          .copy_ld_bytes = operand.packed.ld * operand.packed.element_bytes};
}

class Plan final : public GemmPlan {
 public:
  Plan(const GemmShape& shape, const Config& config, const DeviceLimits& device)
      : GemmPlan(shape),
        computed_(as_computed(shape)),
        config_(config),
        geometry_(computed_, config, resident_workers(config, device)),
        kernel_(find_kernel(shape, config)),
        setup_(allow_shared_bytes(kernel_, kSharedLimit)),
        portable_kernels_start_early_(can_start_early(device)) {
    // The short box at B's edge fits only a tile that starts at a multiple of the width.
    if (shape.groups > 0) config_.trim_edges = false;
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return static_cast<std::size_t>(geometry_.workspace_bytes);
  }

  [[nodiscard]] Math math() const override {
    return shape().input == GEMMSWEEP_FLOAT32 ? Math::split_float16 : Math::native;
  }

 private:
  [[nodiscard]] cudaError_t enqueue(const GemmBuffers& given, cudaStream_t stream) const override {
    GemmBuffers buffers = given;
    if (shape().scales == GEMMSWEEP_BLOCK_SCALES) std::swap(buffers.a, buffers.b);
    if (setup_ != cudaSuccess) return setup_;
    // Not a refusal: so many tiles mean a problem that fits no card, and is reported as that.
    if (tile_count(computed_, config_) > INT32_MAX) return cudaErrorInvalidConfiguration;
    // With fewer stages, the two consumers would wait for each other.
    if (geometry_.shared.stages < kMinStages) return cudaErrorInvalidConfiguration;
    Params params = params_for(buffers);
    const auto counters =
        static_cast<int>((geometry_.flags_offset - geometry_.counters_offset) / 8);
    cudaError_t error = encode_maps(params, buffers);
    if (error == cudaSuccess) {
      error = launch_packing(geometry_.packing, buffers, stream,
                             {.rows_of_a = geometry_.strips.a.front,
                              .cols_of_b = geometry_.strips.b.front,
                              .zeroed = {params.strip_counters, counters},
                              .early_start = portable_kernels_start_early_});
    }
    if (error == cudaSuccess) error = launch_kernel(kernel_, launch_shape(), stream, params);
    if (error != cudaSuccess || math() == Math::native) return error;
    return launch_plain_float32(shape(), buffers, params.output_op, portable_kernels_start_early_,
                                stream);
  }

  // A look takes about half as long as a k-block of the largest tile, so this outlasts two tiles.
  [[nodiscard]] int patience() const {
    return config_.impatient ? 0 : 256 + (4 * std::min(geometry_.schedule.k_blocks, 1 << 20));
  }

  [[nodiscard]] bool one_tile_each() const {
    return shape().groups == 0 && geometry_.schedule.one_tile_each();
  }

  [[nodiscard]] LaunchShape launch_shape() const {
    LaunchShape launch{
        .blocks = config_.cluster_m,
        .threads = block_threads(config_),
        .shared_bytes = geometry_.shared.bytes(),
        .grid_y = static_cast<unsigned>(config_.cluster_n),
        .grid_z = static_cast<unsigned>(geometry_.schedule.workers),
        .cluster_x = static_cast<unsigned>(config_.cluster_m),
        .cluster_y = static_cast<unsigned>(config_.cluster_n),
        // Only after a kernel of the same call, which copies operands or clears counters.
        .early_start = geometry_.flags_offset > 0};
    if (one_tile_each()) {
      launch.blocks *= ceil_div(computed_.m, config_.cluster_height());
      launch.grid_y *= ceil_div(computed_.n, config_.cluster_width());
      launch.grid_z = static_cast<unsigned>(shape().batch);
    }
    if (config_.columns_first) {
      launch.blocks = std::exchange(launch.grid_y, static_cast<unsigned>(launch.blocks));
      std::swap(launch.cluster_x, launch.cluster_y);
    }
    return launch;
  }

  [[nodiscard]] Params params_for(const GemmBuffers& buffers) const {
    char* workspace = static_cast<char*>(buffers.workspace);
    auto* counters = reinterpret_cast<std::uint64_t*>(workspace + geometry_.counters_offset);
    return {.maps_a = {},
            .maps_b = {},
            .map_c = {},
            .one_tile_each = one_tile_each(),
            .shared = geometry_.shared,
            .panel_a = geometry_.a,
            .panel_b = geometry_.b,
            .config = config_,
            .c = {buffers.c, shape().ldc, shape().stride_c, static_cast<int>(computed_.m),
                  static_cast<int>(computed_.n), stores_by_tma(shape())},
            .schedule = geometry_.schedule,
            .order = geometry_.order,
            .a = input_of(geometry_.packing.a, buffers.a, workspace),
            .b = input_of(geometry_.packing.b, buffers.b, workspace),
            .strips = geometry_.strips,
            .strip_counters = counters,
            .strip_tickets = counters + geometry_.strips.count(),
            .wave_counter = counters + (2 * geometry_.strips.count()),
            .split_flags = reinterpret_cast<std::uint64_t*>(workspace + geometry_.flags_offset),
            .split_sums = reinterpret_cast<float*>(workspace + geometry_.sums_offset),
            .split_token = token_,
            .patience = patience(),
            .output_op = output_op_for(shape(), geometry_.packing, workspace),
            .terms = terms_of(shape(), buffers),
            .groups = {buffers.group_ends, shape().groups, static_cast<int>(shape().n),
                       static_cast<int>(ceil_div(shape().m, config_.cluster_height())),
                       config_.cluster_width()}};
  }

  cudaError_t encode_maps(Params& params, const GemmBuffers& buffers) const {
    cudaError_t error = cudaSuccess;
    const auto encode = [&](CUtensorMap& map, const void* data, const Operand& operand, int lines) {
      if (error == cudaSuccess)
        error = encode_tensor_map(map, data, operand, lines, shape().input == GEMMSWEEP_TF32);
    };
    const auto encode_panel = [&](PanelMaps& maps, const PackedOperand& operand,
                                  const void* original, int lines, int unit_lines = 0) {
      const char* data = packed_data(operand, original, buffers.workspace);
      const int edge_lines =
          unit_lines > 0 ? unit_lines : static_cast<int>(operand.packed.lines % lines);
      encode(maps.whole, data, operand.packed, lines);
      if (operand.packed.k_major && edge_lines > 0)
        encode(maps.edge, data, operand.packed, edge_lines);
    };
    if (!config_.realigning) {
      encode_panel(params.maps_a, geometry_.packing.a, buffers.a,
                   geometry_.a.box_lines / config_.cluster_n);
      encode_panel(params.maps_b, geometry_.packing.b, buffers.b,
                   geometry_.b.box_lines / config_.cluster_m,
                   shape().groups > 0 ? kGroupUnit / config_.cluster_m : 0);
    }
    if (params.c.by_tma) encode(params.map_c, buffers.c, operand_c(shape()), kStoreColumns);
    return error;
  }

  GemmShape computed_;
  Config config_;
  Geometry geometry_;
  Kernel kernel_;
  cudaError_t setup_;
  bool portable_kernels_start_early_;
  std::uint64_t token_ = new_token();
};

}  // namespace

std::string refusal(const GemmShape& shape, const DeviceLimits& device) {
  constexpr std::array kInputs{GEMMSWEEP_FLOAT16, GEMMSWEEP_BFLOAT16, GEMMSWEEP_TF32,
                               GEMMSWEEP_FLOAT32, GEMMSWEEP_E4M3};
  if (std::string why = type_refusal(shape, kInputs); !why.empty()) return why;
  if (device.architecture != 900) {
    return "wgmma needs a Hopper GPU (sm_90), and this one is " +
           architecture_name(device.architecture);
  }
  // A group starts at any column, and a TMA box cannot start at any element of a line.
  const bool scaled = shape.scales != GEMMSWEEP_NO_SCALES || shape.input == GEMMSWEEP_FLOAT32;
  if (shape.groups > 0 && (shape.trans_b || scaled || shape.batch > 1)) {
    return "wgmma takes groups in NN and TN, without a batch, scales or float32";
  }
  // TMA takes 32-bit coordinates, and the last tile reaches beyond the edge.
  constexpr std::int64_t kLongest = INT32_MAX - 4095;
  if (std::max({shape.m, shape.n, shape.k, shape.batch}) > kLongest) {
    return "wgmma takes m, n, k and batch up to " + std::to_string(kLongest);
  }
  // The kernel itself is always built for Hopper, but those that pack its operands may not be.
  if (device.compiled_architecture == 0) return "this build has no code for sm_90: rebuild it here";
  return {};
}

std::unique_ptr<GemmPlan> plan(const GemmShape& shape, const DeviceLimits& device) {
  const auto on_tensor_cores = [&](const GemmShape& given) {
    const GemmShape same = with_vectors_along_k(given);
    const Config config = choose_config(as_computed(same), device);
    const bool has_fast_mma = device.compiled_architecture >= 800;
    return has_fast_mma && leaves_to_mma(same, config) ? mma::plan(same, device)
                                                       : make_plan(same, config, device);
  };
  return shape.input == GEMMSWEEP_FLOAT32 ? float32_plan(shape, on_tensor_cores)
                                          : on_tensor_cores(shape);
}

std::unique_ptr<GemmPlan> make_plan(const GemmShape& shape, const Config& config,
                                    const DeviceLimits& device) {
  return std::make_unique<Plan>(shape, config, device);
}

}  // namespace gemmsweep::kernels::wgmma
