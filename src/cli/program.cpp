#include "cli/program.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <iterator>

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "cli/messages.hpp"
#include "cli/mistakes.hpp"
#include "cli/parser.hpp"
#include "cli/screen.hpp"
#include "core/machine.hpp"
#include "io/output.hpp"

namespace gemmsweep::cli {
namespace {

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found == commands.end()) reject_command(name);
  return *found;
}

// Every file that an option or an argument names is read, except for the outputs.
void protect_inputs(const Command& command, const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> outputs{"--output", "--report"};
  std::vector<std::string> inputs;
  for (const Option& option : command.options()) {
    if (!option.names_file() || std::ranges::count(outputs, option.name()) > 0) continue;
    std::ranges::copy(arguments.all(option.name()), std::back_inserter(inputs));
  }
  if (const auto model = arguments.text("--model")) inputs.push_back(*model + "/config.json");
  for (const std::string_view option : outputs) {
    for (const std::string& output : arguments.all(option)) {
      const auto is_output = [&](const std::string& input) { return io::same_file(input, output); };
      if (output == "-" || std::ranges::none_of(inputs, is_output)) continue;
      throw InputError(fmt::format("{} would overwrite {}, which is an input; name another file",
                                   option, output));
    }
  }
}

ExitCode print(const std::string& text) {
  io::Output("").write(text);
  return ExitCode::ok;
}

ExitCode dispatch(std::vector<std::string> words, const Platforms& platforms) {
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--complete") return print(completions(std::span(words).subspan(1), platforms));
  if (first == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const std::vector<Command> commands = all_commands();
  const bool named = !words.empty() && !words.front().starts_with('-');
  const Command& command = named ? find_command(commands, words.front()) : commands.front();
  const auto given = [&](std::string_view flag) { return std::ranges::count(words, flag) > 0; };
  if (given("--help") || given("-h")) {
    const std::size_t columns = screen_of(STDOUT_FILENO, narrowest_help).columns;
    return print(named ? command_help(command, columns) : program_help(commands, columns));
  }
  if (given("--version")) return print(fmt::format("gemmsweep {}\n", program_version()));
  const Arguments arguments =
      parse_options(command, std::span(words).subspan(named ? 1 : 0), platforms);
  protect_inputs(command, arguments);
  refuse_pictures(arguments);
  return command.run(
      {.arguments = arguments, .words = words, .platforms = &platforms, .kind = command.kind});
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Platforms& platforms) {
  // A file size limit should be a write error, like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return static_cast<int>(dispatch(words, platforms));
  } catch (const InputError& problem) {
    error(problem.what());
    return static_cast<int>(ExitCode::bad_input);
  } catch (const std::exception& problem) {
    error(problem.what());
    return static_cast<int>(ExitCode::failure);
  }
}

}  // namespace gemmsweep::cli
