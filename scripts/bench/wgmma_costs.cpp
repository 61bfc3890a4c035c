// Refits the constants of wgmma's cost model. Each step reads what the one before wrote:
//
//   wgmma_costs list | wgmma_costs time >times.txt      # about a minute on an idle Hopper GPU
//   wgmma_costs fit kernels/wgmma/cost_constants.hpp <times.txt
//
// A line is a shape and a configuration, so `time` also tries any that you write by hand.
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "kernels/bench/check.hpp"
#include "kernels/wgmma/choose.hpp"
#include "kernels/wgmma/plan.hpp"
#include "tests/kernels/shapes.hpp"

namespace gemmsweep::kernels::wgmma {
namespace {

using test::kH100;
using test::packed;

struct Trial {
  GemmShape shape{};
  bool cold = false;  // whether each call has operands that L2 does not hold
  Config config;
  double microseconds = 0;

  // The columns of a line.
  template <class Visit>
  void for_each_column(const Visit& visit) {
    std::apply([&](auto&... column) { (visit(column), ...); },
               std::tie(shape.input, shape.trans_a, shape.trans_b, shape.m, shape.n, shape.k, cold,
                        config.consumers, config.width, config.cluster_m, config.cluster_n,
                        config.split.parts, config.split.piece_blocks, config.trim_edges,
                        config.columns_first, config.overlap_rate, config.wave_barrier,
                        config.restart_blocks, config.tight, config.blocks_per_multiprocessor,
                        microseconds));
  }

  [[nodiscard]] auto problem() const {
    return std::tuple(shape.input, shape.trans_a, shape.trans_b, shape.m, shape.n, shape.k, cold);
  }
};

void write(Trial trial) {
  trial.for_each_column([](auto column) { std::cout << column << ' '; });
  std::cout << '\n';
}

std::vector<Trial> read_trials() {
  std::vector<Trial> trials;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    Trial& trial = trials.emplace_back();
    trial.for_each_column([&]<class T>(T& column) {
      std::conditional_t<std::is_same_v<T, double>, double, std::int64_t> value = 0;
      if (!(words >> value)) throw std::runtime_error("too few numbers in: " + line);
      column = static_cast<T>(value);
    });
    const auto [input, trans_a, trans_b, m, n, k, cold] = trial.problem();
    trial.shape = with_vectors_along_k(packed(m, n, k, input, trans_a, trans_b));
  }
  return trials;
}

// Squares, layers on few and on many tokens, and random shapes of every type and layout.
std::vector<GemmShape> sample_shapes() {
  std::vector<GemmShape> shapes;
  for (int step = 56; step <= 105; ++step) {
    const auto size = static_cast<std::int64_t>(std::exp2(step / 8.0));
    shapes.push_back(test::square(size));
    if (size % 8 != 0) shapes.push_back(test::square(round_up(size, 8)));
    if (size < 400 || size > 6000) continue;
    const gemmsweep_type input = test::kInputs.at(2 + (step % 3));
    shapes.push_back(packed(size, size, size, input, input == GEMMSWEEP_E4M3));
  }
  std::mt19937_64 random(2);
  const auto between = [&](double low, double high, std::int64_t multiple) {
    const double share = static_cast<double>(random() % 1000) / 1000;
    return round_up(static_cast<std::int64_t>(low * std::pow(high / low, share)), multiple);
  };
  for (int i = 0; i < 16; ++i) {
    const std::int64_t m = between(64, 1000, 8);
    const std::int64_t n = between(8, 100, 8);
    shapes.push_back(packed(m, n, between(5e4, 3e5, 64), GEMMSWEEP_FLOAT16, i % 2 == 0));
  }
  for (int i = 0; shapes.size() < 640; ++i) {
    const std::int64_t multiple = std::array{1, 16, 16, 128}.at(random() % 4);
    const bool layer = i % 5 < 3;
    const std::int64_t m =
        layer ? between(400, 16000, i % 3 == 0 ? 32 : 512) : between(16, 12000, multiple);
    const std::int64_t n =
        layer ? between(1, 4000, i % 4 == 0 ? 1 : 16) : between(16, 12000, multiple);
    const std::int64_t k =
        layer ? between(400, 9000, i % 3 == 0 ? 32 : 512) : between(64, 200000, multiple);
    const gemmsweep_type input = i % 5 == 4 ? test::kInputs.at(2 + (i % 3)) : GEMMSWEEP_FLOAT16;
    const bool trans_a = random() % 2 == 0;
    if (m * n * k < std::int64_t{1} << 37 && (m + n) * k < 1 << 27) {
      shapes.push_back(with_vectors_along_k(packed(m, n, k, input, trans_a, random() % 8 == 0)));
    }
  }
  // The widths of real layers are round, and so fill the multiprocessors in ways of their own.
  for (const std::int64_t m : {1024, 1792, 2560, 3072, 4096, 5120, 7680, 14336}) {
    for (const std::int64_t n : {4, 32, 64, 128, 256, 1536}) {
      for (const std::int64_t k : {between(128, 1024, 64), between(1500, 5000, 256), 4 * m}) {
        if (m * k < 1 << 27) shapes.push_back(packed(m, n, k, GEMMSWEEP_FLOAT16, k > 1024));
      }
    }
  }
  return shapes;
}

// A layer on few tokens is also timed as a program meets it, with its weights in memory.
std::vector<std::pair<GemmShape, bool>> sample_problems() {
  std::vector<std::pair<GemmShape, bool>> problems;
  for (const GemmShape& shape : sample_shapes()) {
    problems.emplace_back(shape, false);
    const std::int64_t weights = shape.m * shape.k;
    if (shape.trans_a && shape.n <= 256 && weights >= 1 << 22 && weights < 1 << 25)
      problems.emplace_back(shape, true);
  }
  return problems;
}

// The model's favourites, and ever fewer of the others that it gives any chance.
void list() {
  for (const auto& [shape, cold] : sample_problems()) {
    if (realigning_config(shape, kH100) || leaves_to_mma(shape, choose_config(shape, kH100)))
      continue;
    std::vector<std::pair<double, Config>> ranked;
    for_each_candidate(shape, kH100, {}, [&](const Config& config, double cost) {
      ranked.emplace_back(cost, config);
    });
    std::ranges::sort(ranked, {}, &std::pair<double, Config>::first);
    const double chance = (1.3 * ranked.front().first) + 2000;
    for (std::size_t i = 0; i < ranked.size() && ranked[i].first < chance; i += 1 + (i / 7)) {
      write({shape, cold, ranked[i].second});
    }
  }
}

void must(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// As the benchmark times a row: the median of short replays of a graph, with rests between them.
double microseconds(const GemmPlan& plan, GemmBuffers buffers, int calls, std::int64_t step_of_a) {
  cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  for (int call = 0; call < calls; ++call) {
    must(plan.launch(buffers, stream));
    buffers.a = static_cast<const char*>(buffers.a) + step_of_a;
  }
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&executable, graph, 0));
  std::array<cudaEvent_t, 4> events{};
  for (cudaEvent_t& event : events) {
    must(cudaEventCreate(&event));
    must(cudaGraphLaunch(executable, stream));
    must(cudaEventRecord(event, stream));
  }
  must(cudaStreamSynchronize(stream));
  std::array<float, 3> times{};
  for (std::size_t i = 0; i < times.size(); ++i) {
    must(cudaEventElapsedTime(&times.at(i), events.at(i), events.at(i + 1)));
  }
  for (cudaEvent_t event : events) must(cudaEventDestroy(event));
  must(cudaGraphExecDestroy(executable));
  must(cudaGraphDestroy(graph));
  std::ranges::sort(times);
  std::this_thread::sleep_for(std::chrono::duration<float, std::milli>(5 * times[1]));
  return times[1] * 1e3 / calls;
}

void time_trials() {
  constexpr std::size_t kBytes = std::size_t{4} << 30;
  constexpr std::int64_t kColdBytes = 160 << 20;
  const DeviceLimits device = current_device_limits();
  std::array<void*, 4> memory{};
  for (void*& buffer : memory) must(cudaMalloc(&buffer, kBytes));
  Trial last;
  for (Trial trial : read_trials()) {
    const GemmShape& shape = trial.shape;
    if (const std::string why = refusal(shape, device); !why.empty()) throw std::runtime_error(why);
    if (workspace_limit(shape) > kBytes) throw std::runtime_error("a shape is too large");
    const std::int64_t step = round_up(shape.m * shape.k * bytes_of(shape.input), 4096);
    const auto copies = static_cast<int>(trial.cold ? ceil_div(kColdBytes, step) : 1);
    if (trial.problem() != last.problem()) {
      constexpr std::array kScalars{Scalar::float16, Scalar::bfloat16, Scalar::float32,
                                    Scalar::float32, Scalar::e4m3};
      for (const std::uint64_t side : {0, 1}) {
        const std::int64_t count =
            side == 0 ? copies * step / bytes_of(shape.input) : shape.k * shape.n;
        must(fill({.data = memory.at(side),
                   .storage = {.scalar = kScalars.at(shape.input), .rows = count, .ld = count},
                   .seed = side},
                  cudaStreamPerThread));
      }
    }
    const Geometry geometry(shape, trial.config, resident_workers(trial.config, device));
    const double cycles = CostModel(shape, trial.config, geometry, {}).total();
    const int calls = trial.cold ? copies : std::clamp(static_cast<int>(4e5 / cycles), 1, 32);
    trial.microseconds =
        microseconds(*make_plan(shape, trial.config, device),
                     {memory[0], memory[1], memory[2], memory[3]}, calls, trial.cold ? step : 0);
    write(trial);
    last = trial;
  }
}

using Constants = std::array<double, sizeof(CostConstants) / sizeof(double)>;
using Problem = std::vector<std::pair<Trial, Geometry>>;

struct Score {
  double regret = 0;  // the mean logarithm of the chosen time over the best
  double loss = 0;    // the same for a soft choice, plus the model's misfit among the candidates
};

Score score(const std::vector<Problem>& problems, const Constants& constants) {
  constexpr double kSoftness = 0.012;
  const auto costs = std::bit_cast<CostConstants>(constants);
  Score score;
  for (const Problem& problem : problems) {
    std::vector<std::pair<double, double>> logs;  // modelled and measured
    for (const auto& [trial, geometry] : problem) {
      logs.emplace_back(std::log(CostModel(trial.shape, trial.config, geometry, costs).total()),
                        std::log(trial.microseconds));
    }
    const auto [least, chosen] = std::ranges::min(logs);
    const double best = std::ranges::min(logs, {}, &std::pair<double, double>::second).second;
    double weights = 0;
    double regrets = 0;
    double errors = 0;
    double squares = 0;
    for (const auto& [modelled, measured] : logs) {
      const double weight = std::exp((least - modelled) / kSoftness);
      weights += weight;
      regrets += weight * (measured - best);
      errors += modelled - measured;
      squares += std::pow(modelled - measured, 2);
    }
    const auto count = static_cast<double>(logs.size());
    const auto all = static_cast<double>(problems.size());
    // Squares are what most people measure.
    const GemmShape& shape = problem.front().first.shape;
    const double share = shape.m == shape.n && shape.m == shape.k ? 8 : 1;
    score.regret += (chosen - best) / all;
    score.loss +=
        share * ((regrets / weights) + (squares / count) - std::pow(errors / count, 2)) / all;
  }
  return score;
}

// Coordinate descent, held near the present constants where the measurements say little.
Constants fitted(const std::vector<Problem>& problems) {
  const auto start = std::bit_cast<Constants>(CostConstants{});
  const auto loss = [&](const Constants& constants) {
    double moved = 0;
    for (std::size_t i = 0; i < start.size(); ++i)
      moved += std::pow(std::log(constants[i] / start[i]), 2);
    return score(problems, constants).loss + (1e-4 * moved);
  };
  Constants best = start;
  double least = loss(best);
  for (int pass = 0; pass < 24; ++pass) {
    const double step = 0.4 * std::pow(0.85, pass);
    for (std::size_t i = 0; i < 2 * best.size(); ++i) {
      Constants tried = best;
      tried[i / 2] *= std::exp(i % 2 == 0 ? step : -step);
      if (const double value = loss(tried); value < least)
        std::tie(best, least) = std::pair(tried, value);
    }
  }
  return best;
}

void rewrite(const char* path, const Constants& constants) {
  std::ifstream in(path);
  std::string text(std::istreambuf_iterator<char>(in), {});
  std::size_t at = text.find("struct CostConstants");
  for (const double constant : constants) {
    at = text.find(" = ", at);
    if (at == std::string::npos) throw std::runtime_error(path + std::string(" lacks constants"));
    at += 3;
    std::ostringstream number;
    number.precision(4);
    number << constant;
    text.replace(at, text.find(';', at) - at, number.str());
  }
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write");
}

void fit(const char* path) {
  std::vector<Problem> all;
  for (const Trial& trial : read_trials()) {
    if (trial.microseconds <= 0) throw std::runtime_error("a line has no time");
    if (all.empty() || all.back().front().first.problem() != trial.problem()) all.emplace_back();
    all.back().emplace_back(
        trial, Geometry(trial.shape, trial.config, resident_workers(trial.config, kH100)));
  }
  if (all.size() < 100) throw std::runtime_error("a fit needs at least 100 shapes");
  std::vector<Problem> seen;
  std::vector<Problem> unseen;
  for (std::size_t i = 0; i < all.size(); ++i) (i % 4 == 0 ? unseen : seen).push_back(all[i]);
  std::printf("On %zu shapes left out of a fit, the choice loses %.2f%% to the best; now %.2f%%\n",
              unseen.size(), 100 * score(unseen, fitted(seen)).regret,
              100 * score(unseen, std::bit_cast<Constants>(CostConstants{})).regret);
  rewrite(path, fitted(all));
}

}  // namespace
}  // namespace gemmsweep::kernels::wgmma

int main(int count, char** words) {
  namespace wgmma = gemmsweep::kernels::wgmma;
  const std::string step = count > 1 ? words[1] : "";
  try {
    if (step == "list") {
      wgmma::list();
    } else if (step == "time") {
      wgmma::time_trials();
    } else if (step == "fit" && count == 3) {
      wgmma::fit(words[2]);
    } else {
      throw std::runtime_error("usage: wgmma_costs list | time | fit HEADER");
    }
  } catch (const std::exception& error) {
    std::cerr << "wgmma_costs: " << error.what() << '\n';
    return 1;
  }
}
