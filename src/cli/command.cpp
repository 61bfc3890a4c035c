#include "cli/command.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace gemmsweep::cli {

std::vector<Option> Command::options() const {
  std::vector<Option> all;
  for (const OptionGroup& group : groups) {
    all.insert(all.end(), group.options.begin(), group.options.end());
  }
  return all;
}

const Option* Command::find(std::string_view flag) const {
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (option.is_positional()) continue;
      if (std::ranges::count(split(option.flags, ','), flag) > 0) return &option;
    }
  }
  return nullptr;
}

void Command::remove(std::string_view flags) {
  for (OptionGroup& group : groups) {
    std::erase_if(group.options, [flags](const Option& option) { return option.flags == flags; });
  }
}

void Command::replace(const Option& option) {
  for (OptionGroup& group : groups) {
    for (Option& old : group.options) {
      if (old.flags == option.flags) old = option;
    }
  }
}

}  // namespace gemmsweep::cli
