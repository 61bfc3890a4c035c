// Every backend computes a GEMM's extras rightly, or says that it cannot. Select a backend or a
// case with --gtest_filter='Extras.*cublas' or '*BlockScales*'.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "backends/platforms.hpp"
#include "contract/extras.hpp"
#include "measure/verify.hpp"

namespace gemmsweep::test {
namespace {

// Opening a device and starting its libraries takes longer than a case. Never closed, as a GPU's
// runtime may end first.
Device& shared_device(const Platform& platform) {
  static auto& devices = *new std::map<const Platform*, std::unique_ptr<Device>>;
  std::unique_ptr<Device>& device = devices[&platform];
  if (!device) device = platform.open(0);
  return *device;
}

class ExtrasTest : public testing::Test {
 public:
  ExtrasTest(const Platform& platform, BackendInfo info, ExtrasCase extras)
      : platform_(platform), info_(std::move(info)), extras_(std::move(extras)) {}

  void TestBody() override {
    if (!platform_.hardware_present()) GTEST_SKIP() << "no GPU";
    ASSERT_GE(platform_.device_count(), 1);
    // Ragged tiles; odd sizes in two layouts; and too large to be compared at once.
    const bool wide = extras_.dtype != Dtype::fp8;
    check({272, 148, 400}, Layout::tn);
    if (wide) check({131, 101, 77}, Layout::nn);
    if (wide) check({72, 136, 50}, Layout::nt);
    if (platform_.is_gpu()) check({2064, 1204, 1040}, Layout::tn);
    if (checked_ == 0) GTEST_SKIP() << refusal_;
  }

 private:
  void check(Shape shape, Layout layout) try {
    const Problem problem = problem_with(extras_, shape, layout);
    SCOPED_TRACE(describe(problem));
    Device& device = shared_device(platform_);
    Backend& backend = device.backend(info_.name);
    if (const std::string why = backend.refusal(problem); !why.empty()) throw Unsupported(why);
    const auto operands = device.allocate(problem, 1);
    operands->fill(Fill::normal, 7);
    const auto prepared = backend.prepare(problem);
    for (int candidate = 0; candidate < std::min(prepared->candidates(), 2); ++candidate) {
      prepared->choose(candidate);
      // A repeated call must give what the first gave.
      for (const Launch launch : {Launch::stream, Launch::graph}) {
        const auto calls = device.record(*prepared, *operands, 3, launch);
        operands->poison();
        calls->run(2);
        EXPECT_EQ(measure::fault_in(operands->inspect(measure::tolerance_for(problem), 7)), "")
            << "candidate " << candidate << " in a " << name_of(launch);
        ++checked_;
      }
    }
  } catch (const Unsupported& refused) {
    refusal_ = refused.what();
    EXPECT_TRUE(platform_.is_gpu()) << "the CPU runs every case: " << refusal_;
  }

  const Platform& platform_;
  BackendInfo info_;
  ExtrasCase extras_;
  int checked_ = 0;
  std::string refusal_;
};

bool register_extras() {
  static const Platforms all = all_platforms();
  for (const auto& platform : all) {
    for (const BackendInfo& info : platform->backends()) {
      for (const ExtrasCase& extras : extras_cases()) {
        std::string name = extras.name + "_" + std::string(info.name);
        std::ranges::replace(name, '-', '_');
        testing::RegisterTest("Extras", name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                              [&owner = *platform, info, extras]() -> ExtrasTest* {
                                return new ExtrasTest(owner, info, extras);
                              });
      }
    }
  }
  return true;
}

const bool extras_registered = register_extras();

}  // namespace
}  // namespace gemmsweep::test
