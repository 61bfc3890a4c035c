// The text of --help.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "cli/command.hpp"

namespace gemmsweep::cli {

inline constexpr std::size_t narrowest_help = 40;

std::string command_help(const Command& command, std::size_t columns);

// The commands, the options of the first, which runs when none is named, and an example of each.
std::string program_help(std::span<const Command> commands, std::size_t columns);

}  // namespace gemmsweep::cli
