// The check notices a backend that gets one of a GEMM's extras wrong.
#include <gmock/gmock.h>

#include <functional>
#include <utility>

#include "backends/cpu/blas.hpp"
#include "backends/cpu/host_ops.hpp"
#include "backends/gemm_operands.hpp"
#include "measure/verify.hpp"

namespace gemmsweep::test {
namespace {

using Mistake = std::function<void(Gemm&, Buffers&)>;

// The operands are those of `asked`, but the CPU computes what the mistake makes of it.
std::string fault_after(const Gemm& asked, const Mistake& mistake) {
  cpu::HostOps ops;
  const auto operands = make_gemm_operands(ops, {asked}, 1);
  operands->fill(Fill::normal, 3);
  operands->poison();
  Gemm computed = asked;
  Buffers buffers = operands->buffers(0);
  mistake(computed, buffers);
  cpu::make_blas()->prepare({computed})->launch(buffers);
  return measure::fault_in(operands->inspect(measure::tolerance_for({asked}), 3));
}

void expect_noticed(const Gemm& asked, std::initializer_list<Mistake> mistakes) {
  SCOPED_TRACE(describe(asked));
  EXPECT_EQ(fault_after(asked, [](Gemm&, Buffers&) {}), "");
  int number = 0;
  for (const Mistake& mistake : mistakes) {
    EXPECT_THAT(fault_after(asked, mistake), testing::HasSubstr("differ from the float64"))
        << "mistake " << number++;
  }
}

template <class Value>
Mistake instead(Value Gemm::* member, const std::type_identity_t<Value>& value) {
  return [=](Gemm& gemm, Buffers&) { gemm.*member = value; };
}

// One is compared whole, with the widest tolerance of a long k, and the other in bands.
constexpr Shape long_and_small{.m = 40, .n = 24, .k = 4096}, folded{.m = 360, .n = 352, .k = 272};

TEST(ExtrasCheck, NoticesAWrongBiasOrActivation) {
  for (const Shape shape : {long_and_small, folded}) {
    Gemm gemm = packed_gemm(shape, Dtype::bfloat16, Layout::tn);
    gemm.epilogue = Epilogue::bias;
    expect_noticed(gemm, {instead(&Gemm::epilogue, Epilogue::none),
                          [](Gemm&, Buffers& buffers) { buffers.bias = buffers.b; }});
    gemm.epilogue = Epilogue::bias_gelu;
    expect_noticed(gemm, {instead(&Gemm::epilogue, Epilogue::bias_relu),
                          instead(&Gemm::epilogue, Epilogue::gelu)});
  }
}

TEST(ExtrasCheck, NoticesOneWrongElementAfterAnActivation) {
  Gemm gemm = packed_gemm({.m = 360, .n = 355, .k = 272}, Dtype::float32, Layout::tn);
  gemm.epilogue = Epilogue::bias_relu;
  gemm.beta = 0.5;
  cpu::HostOps ops;
  const auto operands = make_gemm_operands(ops, {gemm}, 1);
  operands->fill(Fill::normal, 3);
  operands->poison();
  cpu::make_blas()->prepare({gemm})->launch(operands->buffers(0));
  static_cast<float*>(operands->buffers(0).c)[(201 * gemm.m) + 77] += 0.01F;
  const CheckResult found = operands->inspect(measure::tolerance_for({gemm}), 3);
  EXPECT_EQ(found.compared, gemm.m * gemm.n);
  EXPECT_EQ(found.mismatched, 1);
  EXPECT_THAT(measure::fault_in(found), testing::HasSubstr("row 77, column 201,"));
}

TEST(ExtrasCheck, SamplesAnActivationThatIsTooLargeToCompareWhole) {
  struct SlowOps : cpu::HostOps {
    [[nodiscard]] double quick_operations() const override { return 1; }
  } ops;
  Gemm gemm = packed_gemm(folded, Dtype::bfloat16, Layout::tn);
  gemm.epilogue = Epilogue::bias_gelu;
  const auto operands = make_gemm_operands(ops, {gemm}, 1);
  operands->fill(Fill::normal, 3);
  for (const Epilogue computed : {Epilogue::bias_gelu, Epilogue::bias_relu}) {
    Gemm other = gemm;
    other.epilogue = computed;
    operands->poison();
    cpu::make_blas()->prepare({other})->launch(operands->buffers(0));
    const CheckResult found = operands->inspect(measure::tolerance_for({gemm}), 3);
    EXPECT_LT(found.compared, gemm.m * gemm.n / 8);
    EXPECT_EQ(found.mismatched > 0, computed != gemm.epilogue);
  }
}

TEST(ExtrasCheck, NoticesAWrongBeta) {
  for (const Shape shape : {long_and_small, folded}) {
    Gemm gemm = packed_gemm(shape, Dtype::bfloat16, Layout::nn);
    gemm.beta = 0.75;
    expect_noticed(gemm, {instead(&Gemm::beta, 0), instead(&Gemm::beta, 1)});
  }
}

TEST(ExtrasCheck, NoBetaHidesAnotherTerm) {
  for (const Dtype dtype : {Dtype::float16, Dtype::bfloat16, Dtype::fp8}) {
    for (const double beta : {-1024.0, 0.001}) {
      Gemm gemm = packed_gemm({.m = 32, .n = 32, .k = 32}, dtype, Layout::tn);
      gemm.beta = beta;
      gemm.epilogue = Epilogue::bias;
      expect_noticed(gemm, {instead(&Gemm::layout, Layout::nn), instead(&Gemm::beta, 0),
                            instead(&Gemm::epilogue, Epilogue::none)});
    }
  }
}

TEST(ExtrasCheck, NoticesWrongScales) {
  Gemm gemm = packed_gemm({.m = 144, .n = 144, .k = 272}, Dtype::fp8, Layout::tn);
  gemm.fast_accumulate = true;
  gemm.scales = Scales::tensor;
  expect_noticed(gemm, {instead(&Gemm::scales, Scales::none),
                        [](Gemm&, Buffers& buffers) { buffers.scales_b = buffers.scales_a; }});
  gemm.scales = Scales::row;
  expect_noticed(gemm, {instead(&Gemm::scales, Scales::tensor), [](Gemm&, Buffers& buffers) {
                          std::swap(buffers.scales_a, buffers.scales_b);
                        }});
  gemm = packed_gemm(folded, Dtype::fp8, Layout::tn);
  gemm.scales = Scales::block;
  expect_noticed(gemm, {instead(&Gemm::scales, Scales::tensor)});
}

TEST(ExtrasCheck, NoticesOneTokenInTheWrongGroup) {
  Gemm gemm = packed_gemm({.m = 360, .n = 400, .k = 272}, Dtype::bfloat16, Layout::tn);
  gemm.groups = {30, 0, 370};
  expect_noticed(gemm, {instead(&Gemm::groups, Groups{31, 0, 369}),
                        instead(&Gemm::groups, Groups{30, 370, 0})});
}

TEST(ExtrasCheck, TellsKernelsWhereEachGroupEnds) {
  Gemm gemm = packed_gemm({.m = 8, .n = 8, .k = 8}, Dtype::float16, Layout::tn);
  gemm.groups = {3, 0, 5};
  cpu::HostOps ops;
  const auto operands = make_gemm_operands(ops, {gemm}, 1);
  operands->fill(Fill::normal, 3);
  const std::int32_t* const ends = operands->buffers(0).group_ends;
  EXPECT_THAT(std::vector(ends, ends + 3), testing::ElementsAre(3, 3, 8));
}

TEST(ExtrasCheck, GivesAddressesNoMoreThanTheirAlignment) {
  Gemm gemm = packed_gemm({.m = 8, .n = 8, .k = 8}, Dtype::float16, Layout::nn);
  gemm.output = Scalar::float32;
  gemm.address_alignment = 2;
  cpu::HostOps ops;
  const auto operands = make_gemm_operands(ops, {gemm}, 3);
  const auto offset = [](const void* data) { return reinterpret_cast<std::uintptr_t>(data) % 256; };
  for (int copy = 0; copy < 3; ++copy) {
    EXPECT_EQ(offset(operands->buffers(copy).a), 2);
    EXPECT_EQ(offset(operands->buffers(copy).b), 2);
    EXPECT_EQ(offset(operands->buffers(copy).c), 4);
  }
}

}  // namespace
}  // namespace gemmsweep::test
