// A user's program, run so that whoever started us can take us for it: it has our input and output,
// gets each signal that we get once, and dies with us.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"

namespace gemmsweep {

// Each is set, or removed where it has no value.
using Variables = std::vector<std::pair<std::string, std::optional<std::string>>>;

// The words must be those after the first `--` of our own command line. Waits for the program, and
// returns its status as `waitpid` gives it. Signals then stay blocked, so that the caller can
// finish. Throws InputError where the program cannot be started.
int run_user_program(std::span<const std::string> words, const Variables& variables);

// Its exit code. If a signal ended it, the same one ends this process.
ExitCode end_like(int status);

}  // namespace gemmsweep
