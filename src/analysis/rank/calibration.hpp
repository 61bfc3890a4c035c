// How near real cards come to their datasheets. scripts/bench/calibrate.py writes the figures.
//
// They are fitted to times measured by NVIDIA (ai-dynamo/aiconfigurator) and by Baidu Research with
// NVIDIA (baidu-research/DeepBench), both under Apache-2.0; to Yaroslav Bulatov's sweep of a V100
// (yaroslavvb/stuff); and to our own sweeps of an H200.
#pragma once

#include <array>
#include <string_view>

namespace gemmsweep::analysis {

struct Calibration {
  std::string_view card;  // the first words of its name
  double latency_us = 0;
  double tensor_share = 0;  // of the peak, for every type but float32
  double float32_share = 0;
  double bandwidth_share = 0;
};

// A depth is the latency for each square root of k: a split sum's length and the number of its
// parts both grow so. A load rate is the multiply-adds for each SM and clock that a kernel for
// misaligned operands can feed. Volta's share is of its float32 peak.
// clang-format off
inline constexpr auto calibrated_cards = std::to_array<Calibration>({
    {"A100 SXM4 80GB", 4.344, 0.770, 0.770, 0.825},
    {"H100 SXM", 2.257, 0.804, 0.804, 0.945},
    {"H200 SXM", 2.317, 0.782, 0.782, 0.967},
    {"GB200", 1.688, 0.700, 0.700, 0.910},
    {"RTX PRO 6000 Server", 1.905, 0.808, 0.808, 0.961},
    {"T4", 6.422, 0.621, 0.526, 0.951},
    {"V100 SXM2", 6.484, 0.824, 0.878, 0.838},
});
inline constexpr Calibration any_other_card{"", 3.145, 0.755, 0.755, 0.912};
inline constexpr double depth_us = 0.0388;
inline constexpr double fallback_depth_us = 0.2498;
inline constexpr double single_load_rate = 248.2;
inline constexpr double pair_load_rate = 451.5;
inline constexpr double volta_fallback_share = 0.976;
// clang-format on

}  // namespace gemmsweep::analysis
