// gemmsweep rank, against figures worked out by hand.
#include <gmock/gmock.h>

#include "support/process.hpp"
#include "support/scratch.hpp"

namespace gemmsweep::test {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

class Rank : public testing::Test {
 protected:
  Rank() {
    write("cards.csv",
          "gpu,float16,float32,bandwidth_gbs,memory_gb,power_w\n"
          "Big,100,10,1000,80,500\nEven,40,40,100,1,100\nOld,,5,,8,\n");
  }

  void write(const std::string& name, const std::string& content) { scratch_.write(name, content); }
  Outcome run(const std::string& options) {
    return shell("gemmsweep rank " + options, scratch_.path());
  }

  // Columns: 1 gpu, 2 basis, 3 tflops, 4 ceiling, 5 time_ms, 6 speedup, 7 per watt, 8 price,
  // 9 per price, 10 memory, 11 fits, 12 note, 13 calibrated.
  std::string columns(const std::string& options, const std::string& which) {
    return run("--table cards.csv --format csv " + options + " | tail -n +2 | cut -d, -f" + which +
               " | paste -sd';'")
        .out;
  }

  double figure(const std::string& options, const std::string& column) {
    return std::stod(columns(options, column));
  }

 private:
  Scratch scratch_;
};

TEST_F(Rank, TakesALoneShape) {
  // 1.6e10 operations at 100 TFLOPS take 0.16 ms, and no card reaches its peak.
  const std::string options = "--gpus Big --shape 1000x2000x4000";
  EXPECT_EQ(columns(options, "4"), "100\n");
  EXPECT_NEAR(figure(options, "5") * figure(options, "3"), 16, 1e-3);
  EXPECT_THAT(figure(options, "5"), AllOf(Gt(0.16 / 0.9), Lt(0.16 / 0.6)));
}

TEST_F(Rank, InAMixTimesAddNotRates) {
  // 1 / (0.75 / 100 + 0.25 / 10) = 30.77, where adding rates would give 77.5.
  EXPECT_EQ(columns("--gpus big,even,old --mix float16=75,fp32=25 --relative-to Even", "1,4,6,12"),
            "Even,40,1,;Big,30.7692,0.769231,;Old,,,no float16 with float32 sums\n");
}

TEST_F(Rank, SharesOfTimeAreThoseOfTheProfiledCard) {
  // Half of Big's time gets 2.5 times longer on Even, and half 4 times shorter.
  EXPECT_EQ(columns("--gpus Even --time-mix fp16=0.5,fp32=0.5 --relative-to Big", "1,6"),
            "Big,1;Even,0.727273\n");
}

TEST_F(Rank, ShapesMeetTheLowerRoofAndCountTheirCalls) {
  // 2e12 operations, then twice 2.002e9 bytes: 20 + 4.004 ms on Big and 50 + 40.04 ms on Even,
  // for 2.004e12 operations in all.
  write("shapes.csv", "m,n,k,calls\n10000,10000,10000,1\n1000000,1,1000,2\n");
  EXPECT_EQ(columns("--gpus Big,Even --shapes shapes.csv", "1,4,11,12"),
            "Big,83.4861,true,;Even,22.2568,false,too little memory\n");
  EXPECT_EQ(columns("--gpus Old --shapes shapes.csv --dtype fp32", "3,12"), ",bandwidth unknown\n");
}

TEST_F(Rank, GivesWorkPerWattAndPerPrice) {
  write("prices.csv", "Card;Price per hour\nbig;2,5\nNVIDIA Tesla\u00a0T4;0,5\n");
  write("Big.csv", "8,50\n");
  EXPECT_EQ(columns("Big.csv --gpus Even --prices prices.csv", "1,7-9"),
            "Big,0.1,2.5,20;Even,0.2,,\n");
}

TEST_F(Rank, NamesMatchByWholeWords) {
  EXPECT_EQ(columns("--gpus a10,rtx4090,'NVIDIA H100 80GB HBM3'", "1"), "H100 SXM;RTX 4090;A10\n");
  EXPECT_EQ(columns("--gpus 'v100 16gb',MI300X --dtype bf16", "1,12"),
            "MI300X,;V100 SXM2 16GB,no bfloat16;V100 PCIe 16GB,no bfloat16\n");
}

TEST_F(Rank, MeasuredCardsScaleTheEstimates) {
  write("big.csv",
        "size,tflops,backend,dtype,device\n"
        "8,30,cublas,float16,Big\n16,75,cublas,float16,Big\n16,90,wgmma,float16,Big\n");
  EXPECT_EQ(columns("big.csv --gpus Even --relative-to Big", "1-4,6"),
            "Big,measured,75,100,1;Even,estimated,30,40,0.4\n");
  EXPECT_EQ(columns("big.csv --gpus Big --backend wgmma", "3"), "90\n");
  EXPECT_EQ(columns("big.csv --gpus Big --dtype fp32", "2,4,12"),
            "estimated,10,its results have no row in float32\n");
}

TEST_F(Rank, NoMeasurementLiftsAnEstimateAboveItsCeiling) {
  write("Big.csv", "8,115\n");
  EXPECT_EQ(columns("Big.csv --gpus Even", "1,3,4"), "Big,115,100;Even,40,40\n");
}

TEST_F(Rank, RefusesAFigureFarAboveThePeak) {
  write("T4.csv", "size,tflops,dtype\n2048,40,float32\n");
  const Outcome outcome = run("T4.csv --dtype float32");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("491% of the float32 peak of 8.141"));
}

TEST_F(Rank, SaysWhichCardsAreCalibrated) {
  EXPECT_EQ(
      columns("--gpus 'H100 PCIe,L40S,V100 SXM2 16GB,Big,Titan V,T4'", "1,13"),
      "H100 PCIe,as H100 SXM;L40S,no;V100 SXM2 16GB,yes;Titan V,as V100 SXM2;Big,no;T4,yes\n");
  EXPECT_EQ(columns("--gpus 'Titan V' --dtype int8", "12"), "no tensor int8\n");
}

// By their datasheets it is 1.9 in both types.
TEST_F(Rank, AT4FallsFurtherShortOfItsPeaksThanAV100) {
  EXPECT_NEAR(figure("--gpus 'V100 SXM2' --relative-to T4", "6"), 2.6, 0.26);
  EXPECT_NEAR(figure("--gpus 'V100 SXM2' --relative-to T4 --dtype fp32", "6"), 3.6, 0.54);
}

// The times of an H200 are those of GPT-2's head, which the constants are not fitted to.
TEST_F(Rank, KnowsTheAlignmentCliff) {
  const std::string layer = "--gpus 'H200 SXM' --tokens 4096 --linear 768:";
  EXPECT_NEAR(figure(layer + "50257", "5"), 3.04, 0.6);
  EXPECT_NEAR(figure(layer + "50304", "5"), 0.455, 0.07);
  EXPECT_THAT(run(layer + "50257").err, HasSubstr("1 of 1 shapes are misaligned"));
  // Volta falls to its float32 units, and float32 has no cliff to fall from.
  const std::string volta = "--gpus 'V100 SXM2' --shape 9001x9001x9001";
  EXPECT_THAT(figure(volta, "3"), AllOf(Gt(14), Lt(15.7)));
  EXPECT_GT(figure(volta + " --dtype fp32", "3"), 12);
  // A card with slow tensor cores loses less.
  EXPECT_GT(figure("--gpus 4090 --shape 9001x9001x9001", "3"), 100);
  EXPECT_LT(figure("--gpus Big --shape 9001x9001x9001", "3"), 20);
}

TEST_F(Rank, AMeasuredCardWithoutPeaksIsRankedApart) {
  write("mine.csv", "8,10\n16,20\n");
  EXPECT_EQ(columns("mine.csv --gpus Even --relative-to Big", "1,2,6"),
            "mine,measured,;Big,estimated,1;Even,estimated,0.4\n");
}

TEST_F(Rank, FilesOfOneNameInTwoFoldersAreTwoCards) {
  write("x/run.csv", "8,10\n");
  write("y/run.csv", "8,20\n");
  EXPECT_EQ(columns("x/run.csv y/run.csv --gpus Even", "1,3").substr(0, 31),
            "y/run.csv,20;x/run.csv,10;Even,");
}

TEST_F(Rank, BareRowsTakeTheDtypeAndLayoutOfTheWork) {
  write("Big.csv", "m,n,k,tflops\n96,32,64,7\n");
  EXPECT_EQ(columns("Big.csv --gpus Big --linear 64:96 --tokens 32 --dtype fp32", "1-3"),
            "Big,measured,7\n");
}

TEST_F(Rank, WarnsOfResultsFromABusyGpu) {
  write("busy.csv", "size,tflops,device,shared\n8,20,T4,true\n");
  EXPECT_THAT(run("busy.csv").err, HasSubstr("busy.csv shared its GPU"));
}

TEST_F(Rank, BurstAndSustainedResultsAreNotLikeTerms) {
  write("a.csv", "size,tflops,dtype,device,mode\n8,70,float16,T4,burst\n");
  write("b.csv", "size,tflops,dtype,device,mode,sustained_s\n8,90,float16,L4,sustained,5\n");
  const Outcome outcome = run("a.csv b.csv");
  EXPECT_EQ(outcome.code, 4);
  EXPECT_THAT(outcome.err, HasSubstr("a.csv and b.csv"));
}

TEST_F(Rank, AColumnInAnotherUnitIsNeverMisread) {
  write("giga.csv", "gpu,fp32,fp16 (GFLOPS)\nMine,10,40000\n");
  const Outcome outcome = run("--table giga.csv --gpus Mine");
  EXPECT_THAT(outcome.out, HasSubstr("no float16"));
  EXPECT_THAT(outcome.err, HasSubstr("'fp16 (GFLOPS)' is left out"));
}

TEST_F(Rank, BadInputNamesItsCause) {
  write("twice.csv", "gpu,price\nT4,1\nTesla T4,2\n");
  write("free.csv", "gpu,price\nT4,0\n");
  write("family.csv", "gpu,price\nT4,1\nH100,2\n");
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"--gpus A11", "--table FILE adds your own"},
           {"--relative-to A100", "A100 SXM4 40GB, A100 SXM4 80GB"},
           {"--relative-to T4 --dtype bf16", "the T4 cannot do this work (no bfloat16)"},
           {"--mix fp16=0.8,fp32=0.3", "add up to 1.1"},
           {"--mix fp16=0.5,half=0.5", "twice"},
           {"--mix fp16", "DTYPE=SHARE"},
           {"--mix fp16=1 --dtype fp16", "all of the work"},
           {"--time-mix fp16=1", "needs --relative-to"},
           {"--dtype fp16,fp32", "--mix"},
           {"--prices twice.csv", "twice.csv:3: T4 has a price already"},
           {"--prices free.csv", "free.csv:2: price"},
           {"--prices family.csv", "family.csv:3: gpu: 'H100' is several cards"},
           {"--table free.csv", "a peak in TFLOPS"},
           {"--table cards.csv -o ./cards.csv", "would overwrite"}}) {
    const Outcome outcome = run(options);
    EXPECT_EQ(outcome.code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace gemmsweep::test
