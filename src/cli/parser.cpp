#include "cli/parser.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <utility>

#include "cli/mistakes.hpp"

namespace gemmsweep::cli {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string flags(option.flags);
  if (!option.is_positional() && option.value.empty()) {
    return app.add_flag(flags)->disable_flag_override();
  }
  CLI::Option* const declared = app.add_option(flags)->expected(1);
  if (option.repeatable && option.is_positional()) declared->expected(1, -1)->allow_extra_args();
  return declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

// CLI11 would give "--dtype" or "--dtype=" the next option as its value, and has a riddle for
// "--resume=1".
void check_values(const Command& command, std::span<const std::string> words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const std::string flag = words[i].substr(0, words[i].find('='));
    const std::string attached = words[i].substr(flag.size());
    const Option* const option = command.find(flag);
    if (option == nullptr) continue;
    if (option->value.empty()) {
      if (attached.size() <= 1 || attached == "=true") continue;
      throw InputError(fmt::format("{} takes no value; give it alone, or leave it out", flag));
    }
    const bool none_follows = i + 1 == words.size() || words[i + 1].starts_with("--");
    if (attached.empty() ? none_follows : attached == "=") {
      throw InputError(fmt::format("{} needs a value", flag));
    }
  }
}

}  // namespace

Arguments parse_options(const Command& command, std::span<const std::string> words,
                        const Platforms& platforms) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<std::pair<Option, CLI::Option*>> declared;
  for (const Option& option : command.options())
    declared.emplace_back(option, declare(app, option));

  check_values(command, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& problem) {
    throw InputError(fmt::format("{}; see gemmsweep {} --help", problem.what(), command.name));
  }
  for (const std::string& extra : app.remaining()) {
    if (extra == "--") continue;
    if (extra.size() > 1 && extra.starts_with('-')) reject_option(extra, command);
    reject_argument(extra, command, words);
  }

  Arguments arguments;
  for (const auto& [option, parsed] : declared) {
    if (parsed->count() > 1 && !option.repeatable && !option.value.empty()) {
      throw InputError(
          fmt::format("{} is given more than once; {}", option.name(),
                      option.value == "LIST" ? "join its values by commas" : "keep one"));
    }
    for (const std::string& value : parsed->results()) arguments.add(option.name(), value);
    if (option.choices != nullptr) arguments.offer(option.name(), option.choices(platforms));
  }
  return arguments;
}

}  // namespace gemmsweep::cli
