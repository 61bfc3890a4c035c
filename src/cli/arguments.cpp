#include "cli/arguments.hpp"

#include <utility>

#include "core/text.hpp"

namespace gemmsweep::cli {

void Arguments::add(std::string_view name, std::string value) {
  values_[std::string(name)].push_back(std::move(value));
}

void Arguments::offer(std::string_view name, std::vector<std::string> choices) {
  offered_[std::string(name)] = std::move(choices);
}

bool Arguments::has(std::string_view name) const { return values_.contains(name); }

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> Arguments::list(std::string_view name) const {
  std::vector<std::string> pieces;
  for (const std::string& value : all(name)) {
    for (const std::string_view piece : split(value, ',')) pieces.emplace_back(trim(piece));
  }
  return pieces;
}

std::optional<std::int64_t> Arguments::integer(std::string_view name, std::int64_t least) const {
  const auto given = text(name);
  return given ? std::optional(parse_integer(*given, name, least)) : std::nullopt;
}

std::optional<double> Arguments::positive(std::string_view name) const {
  const auto given = text(name);
  return given ? std::optional(parse_positive(*given, name)) : std::nullopt;
}

std::optional<double> Arguments::percent(std::string_view name, bool may_be_zero) const {
  auto given = text(name);
  if (!given) return std::nullopt;
  if (given->size() > 1 && given->ends_with('%')) given->pop_back();
  return may_be_zero && given == "0" ? 0 : parse_positive(*given, name);
}

}  // namespace gemmsweep::cli
