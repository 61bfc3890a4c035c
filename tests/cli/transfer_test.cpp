// gemmsweep transfer, and the links in gemmsweep info, on the scripted GPU.
#include <gmock/gmock.h>

#include "cli/rows.hpp"
#include "support/process.hpp"

namespace gemmsweep::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* one_route = "scripted transfer --direction to_device --memory pinned ";

std::vector<std::string> problems_in(const std::string& text) {
  std::vector<std::string> problems;
  for (const Record& row : results_in(text).records) problems.push_back(describe(row.problem));
  return problems;
}

TEST(Transfer, ARowHasBandwidthLatencyAndTheLinksLimitButNoTflops) {
  const Outcome outcome = shell(std::string(one_route) + "--sizes 500000");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.out, HasSubstr("\n500000,,copy,,,,,,,,20,"));
  const Record row = results_in(outcome.out).records.at(0);
  EXPECT_EQ(row.gbps, 25);
  EXPECT_EQ(row.link_gbps, 63);
  EXPECT_EQ(row.pct_peak, 39.68);
  EXPECT_EQ(row.method.launch, Launch::blocking);
  EXPECT_THAT(shell(std::string(one_route) + "--sizes 500000 --format table").out,
              ContainsRegex("GB/s +Gb/s +link GB/s.*pinned +25.00 +200.0 +63.00 +20.00"));
}

TEST(Transfer, TheDefaultPlanRunsFromOneByteToAGibibyte) {
  const std::string plan = shell("gemmsweep transfer --dry-run").out;
  EXPECT_THAT(plan, HasSubstr("transfer,1,to_device,pageable,,\n"));
  EXPECT_THAT(plan, HasSubstr("transfer,1073741824,to_host,managed,,\n"));
  EXPECT_EQ(std::ranges::count(plan, '\n'), 1 + (8 * 16));
}

TEST(Transfer, EachNodeAndEachOtherGpuGetsItsTurn) {
  const std::string machine = "SCRIPT='nodes=2 gpus=3' scripted transfer --sizes 1K ";
  const Outcome outcome = shell(machine + "--memory pinned --direction d2h,d2d,p2p");
  EXPECT_THAT(
      problems_in(outcome.out),
      ElementsAre("1024 bytes to_host pinned node 0", "1024 bytes to_host pinned node 1",
                  "1024 bytes within", "1024 bytes to_peer GPU 1", "1024 bytes to_peer GPU 2"));
  EXPECT_THAT(outcome.err, HasSubstr("copies to GPU 2 pass through host memory"));
  EXPECT_THAT(problems_in(shell(machine + "--memory managed --numa none").out),
              ElementsAre("1024 bytes to_device managed", "1024 bytes to_host managed"));
  EXPECT_EQ(problems_in(shell("scripted transfer --sizes 1").out).size(), 7U);
  EXPECT_EQ(shell("scripted transfer --direction to_peer").code, 3);
}

TEST(Transfer, AWrongAMissingAndAStrayByteAreCaught) {
  const Outcome outcome = shell("SCRIPT='wrong=9000001 edge=1 stray=7' " + std::string(one_route) +
                                "--sizes 1,7,13,9000001");
  EXPECT_EQ(outcome.code, 3);
  std::vector<std::string> reasons;
  for (const Record& row : results_in(outcome.out).records) reasons.push_back(row.reason);
  EXPECT_THAT(reasons, ElementsAre(HasSubstr("not written"), HasSubstr("overwritten"), "",
                                   HasSubstr("differ from those sent; byte 4500000 is")));
}

// 2 n^3 / 10e12 = 3 (10e-6 + 2 n^2 / 50e9) at n = 821; interpolating costs up to 1%.
TEST(Transfer, TheSummarySaysFromWhichSizeAGemmOutlastsItsCopies) {
  const Outcome outcome = shell(
      "SCRIPT='tflops=10 memory=17000000' scripted transfer --memory pinned --sizes 64K:16M:x2");
  EXPECT_THAT(outcome.err, ContainsRegex("from about size 8[23]0 with pinned memory\n"));
  EXPECT_THAT(outcome.err,
              ContainsRegex("to_host pinned +11.31 +48.55 +388.4 +16.0 MiB +63.00 +77%"));
  EXPECT_THAT(shell("scripted transfer --sizes 4K").err, HasSubstr("at least 16.0 MiB each way"));
}

TEST(Transfer, WideReadsBackAndShowChartsGigabytes) {
  const std::string command = "SCRIPT=nodes=2 scripted transfer --memory pinned --sizes 500000 ";
  const std::string wide = shell(command + "--format wide").out;
  EXPECT_EQ(problems_in(wide), problems_in(shell(command).out));
  EXPECT_EQ(results_in(wide).records.at(1).time_us, 25);
  const std::string shown = shell(command + "| gemmsweep show -").out;
  EXPECT_THAT(shown, HasSubstr("copy to_host pinned host_node=1: best 20.00 GB/s at 500000"));
  EXPECT_THAT(shown, HasSubstr("\n10 |"));
  EXPECT_THAT(shown, Not(HasSubstr("TFLOPS")));
  EXPECT_EQ(shell("gemmsweep show <(" + command + ") <(scripted --sizes 8)").code, 2);
}

TEST(Transfer, AKilledRunResumesAndCompareGivesGigabytes) {
  const Scratch scratch;
  const std::string command = std::string(one_route) + "--sizes 1:4,500000 -o ";
  EXPECT_EQ(shell(command + "base.csv", scratch.path()).code, 0);
  shell("SCRIPT=kill=500000 " + command + "new.csv", scratch.path());
  EXPECT_THAT(shell("SCRIPT=slow=500000 " + command + "new.csv --resume", scratch.path()).err,
              HasSubstr("4 rows are done"));
  const Outcome outcome = shell("gemmsweep compare base.csv new.csv", scratch.path());
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("new_gbps\nslower +500000 bytes [^\n]* 25.00 +12.50\n"));
}

TEST(Transfer, BadOptionsAreNamed) {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--sizes 0", "--sizes"},
           {"--sizes 4Q", "write 4096, 4K"},
           {"--sizes 99999999999T", "limit is 2^50"},
           {"--memory piined", "did you mean pinned"},
           {"--direction within --numa 0", "--numa need"},
           {"--direction within --peer 1", "--peer needs"},
           {"--numa 5000", "--numa"},
           {"--format pairs", "use --format wide"},
           {"--launch graph", "--launch"}}) {
    const Outcome outcome = shell("scripted transfer " + options);
    EXPECT_EQ(outcome.code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Transfers, ARunsOwnPeerCopiesAreNotTakenForAnotherProgram) {
  const auto sharing = [](const std::string& script, const std::string& direction) {
    const std::string command = "SCRIPT='gpus=2 " + script + "' scripted transfer --device all";
    return results_in(shell(command + " --sizes 1K --direction " + direction).out)
        .records.at(0)
        .telemetry.shared;
  };
  EXPECT_EQ(sharing("", "within"), false);
  EXPECT_EQ(sharing("", "within,to_peer"), std::nullopt);
  EXPECT_EQ(sharing("shared=1", "within,to_peer"), true);
}

TEST(Links, InfoAndTransferWarnOfADegradedOne) {
  const std::string warning = "warning: the PCIe link is degraded: x4 of the card's x16";
  const Outcome info = shell("SCRIPT=width=4 scripted info");
  EXPECT_THAT(info.out, HasSubstr("PCIe gen 5 x4, up to 15.8 GB/s"));
  EXPECT_THAT(info.out, HasSubstr(warning));
  EXPECT_THAT(info.out, HasSubstr("device support: yes"));
  EXPECT_THAT(shell("SCRIPT=width=4 scripted info --format json").out,
              HasSubstr("\"degraded\": true"));
  EXPECT_THAT(shell("SCRIPT=width=4 scripted transfer --sizes 1").err, HasSubstr(warning));
  EXPECT_THAT(shell("scripted info").out, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace gemmsweep::test
