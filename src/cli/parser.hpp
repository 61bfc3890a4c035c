// From the words of a command line to a command's options.
#pragma once

#include <span>
#include <string>

#include "cli/command.hpp"

namespace gemmsweep::cli {

// Throws InputError for an unknown, repeated or incomplete option. Values stay text.
Arguments parse_options(const Command& command, std::span<const std::string> words,
                        const Platforms& platforms);

}  // namespace gemmsweep::cli
