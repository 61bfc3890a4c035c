// The options that a user gave, as text, with checked conversions. Names are the long flags
// ("--dtype"), or the short flag or positional name where there is no other ("-m", "FILE").
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/parse.hpp"

namespace gemmsweep::cli {

class Arguments {
 public:
  void add(std::string_view name, std::string value);
  // What to offer in place of an unknown value: an option may take only some of an enum's.
  void offer(std::string_view name, std::vector<std::string> choices);

  [[nodiscard]] bool has(std::string_view name) const;
  // Each occurrence of a repeatable option or a positional argument.
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  // The pieces between commas, over all occurrences.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name,
                                                    std::int64_t least = 1) const;
  [[nodiscard]] std::optional<double> positive(std::string_view name) const;
  // With or without its sign.
  [[nodiscard]] std::optional<double> percent(std::string_view name,
                                              bool may_be_zero = false) const;

  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(std::string_view name) const {
    const auto given = text(name);
    return given ? std::optional(parse<Enum>(*given, name)) : std::nullopt;
  }

  // A comma list, each value once.
  template <class Enum>
  [[nodiscard]] std::vector<Enum> choices(std::string_view name) const {
    std::vector<Enum> values;
    for (const std::string& piece : list(name)) {
      const Enum value = parse<Enum>(piece, name);
      if (std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
    return values;
  }

 private:
  using ByName = std::map<std::string, std::vector<std::string>, std::less<>>;

  template <class Enum>
  [[nodiscard]] Enum parse(std::string_view text, std::string_view name) const {
    const auto offered = offered_.find(name);
    return offered == offered_.end() ? parse_name<Enum>(text, name)
                                     : parse_name<Enum>(text, name, offered->second);
  }

  ByName values_;
  ByName offered_;
};

}  // namespace gemmsweep::cli
