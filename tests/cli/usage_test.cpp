// The help, and the hints for a word that was mistyped or misplaced.
#include "cli/in_folder.hpp"
#include "core/text.hpp"

namespace gemmsweep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Usage : public InFolder {
 protected:
  // Of the program and of every command, on a terminal of that width, or down a pipe for 0.
  std::string all_help(std::size_t columns) {
    scratch().write("help.sh",
                    "gemmsweep --help\n"
                    "for name in $(gemmsweep --complete '' | tail -n +2); do\n"
                    "  gemmsweep $name --help\n"
                    "done\n");
    if (columns == 0) return run("sh help.sh").out;
    const std::string inner = "stty cols " + std::to_string(columns) + "; sh help.sh";
    return run("script -qec '" + inner + "' /dev/null | tr -d '\\r'").out;
  }

  // Without the layout.
  std::string words_of(const std::string& text) {
    scratch().write("text", text);
    return run(R"(tr -d '\\' <text | tr -s ' \n' '\n')").out;
  }
};

std::size_t widest_line(const std::string& text) {
  return std::ranges::max(split(text, '\n'), {}, &std::string_view::size).size();
}

TEST_F(Usage, HelpFollowsTheTerminalAndLosesNoWord) {
  const std::string piped = all_help(0);
  EXPECT_THAT(piped, HasSubstr("Usage: gemmsweep info"));
  EXPECT_EQ(widest_line(piped), 80);
  for (const std::size_t columns : {40, 64, 110}) {
    const std::string text = all_help(columns);
    EXPECT_EQ(widest_line(text), columns);
    EXPECT_EQ(words_of(text), words_of(piped));
  }
  EXPECT_THAT(all_help(40), HasSubstr("  gemmsweep explain --model \\\n      config.json"));
}

TEST_F(Usage, HelpIsAlsoACommand) {
  expect("gemmsweep help", 0, "Commands:");
  expect("gemmsweep help rank", 0, "Usage: gemmsweep rank [OPTIONS] [FILE...]");
  expect("gemmsweep help rnak", 2, "did you mean rank?");
}

TEST_F(Usage, AMisplacedWordGetsAHint) {
  scratch().write("a.csv", "size,tflops,backend\n8,9,cublas\n");
  for (const auto& [words, hint] : std::vector<std::pair<std::string, std::string>>{
           {"plot a.csv", "gemmsweep-plot"},
           {"show a.csv --format png", "gemmsweep-plot"},
           {"version", "did you mean --version?"},
           {"--hlep", "did you mean --help?"},
           {"a.csv", "did you mean show a.csv?"},
           {"256:1024:x2", "did you mean --sizes 256:1024:x2?"},
           {"explain 8x9x10", "did you mean --shape 8x9x10?"},
           {"explain a.csv", "a table or a log to --shapes"},
           {"explain --model gpt2 --tokens 8", "give the model's config.json"},
           {"--dtype fp16 conv", "a command goes first"},
           {"--sizes 512 1024", "join the values of --sizes by commas"},
           {"--baseline a.csv a.csv", "write --baseline before each of its values"},
           {"--mix fp16=1", "which belongs to rank"},
           {"--resume=1", "--resume takes no value"},
           {"conv --dtype fp61", "did you mean fp16?"},
           {"--m 8", "did you mean -m?"},
           {"explain --train", "did you mean --training?"},
           {"--device gpu", "did you mean cuda?"},
           {"--device GPU1", "did you mean cuda:1?"},
           {"--device 0", "did you mean cuda:0?"},
           {"rank A100", "did you mean --gpus A100?"},
           {"rank a.csv --backend cubals", "did you mean cublas?"}}) {
    expect("scripted " + words, 2, hint);
  }
}

TEST_F(Usage, OnlyValuesThatTheCommandTakesAreOffered) {
  expect("scripted --accumulate f", 2, "choose from float32, float16\n");
  EXPECT_THAT(run("scripted transfer --format pair").err, Not(HasSubstr("pairs")));
}

}  // namespace
}  // namespace gemmsweep::test
