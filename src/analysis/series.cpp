#include "analysis/series.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "core/key.hpp"

namespace gemmsweep::analysis {
namespace {

Problem without_shape(Problem problem) {
  problem.m = problem.n = problem.k = problem.lda = problem.ldb = problem.ldc = 1;
  Convolution& conv = problem.conv;
  conv.in_channels = conv.out_channels = conv.height = conv.width = 1;
  return without_labels(std::move(problem));
}

}  // namespace

std::vector<std::vector<std::size_t>> split_series(std::span<const Record> records) {
  using Source = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view,
                            std::int64_t, std::int64_t>;
  std::map<Source, std::vector<std::size_t>> candidates;  // narrows the search, no more
  std::vector<std::vector<std::size_t>> series;
  for (std::size_t row = 0; row < records.size(); ++row) {
    const Record& record = records[row];
    const Problem problem = without_shape(record.problem);
    auto& known = candidates[{record.host, record.device, record.device_id, record.backend,
                              problem.batch, record.method.seed}];
    const auto found = std::ranges::find_if(known, [&](std::size_t index) {
      const Record& first = records[series[index].front()];
      return first.method == record.method && without_shape(first.problem) == problem;
    });
    if (found != known.end()) {
      series[*found].push_back(row);
    } else {
      known.push_back(series.size());
      series.push_back({row});
    }
  }
  return series;
}

}  // namespace gemmsweep::analysis
