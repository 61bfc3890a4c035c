#include "preload/dispatch.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "library/driver.hpp"
#include "library/gemm_key.hpp"
#include "preload/call_log.hpp"
#include "preload/card.hpp"
#include "preload/check.hpp"
#include "preload/loaded_libraries.hpp"
#include "preload/rule.hpp"
#include "preload/settings.hpp"

namespace gemmsweep::preload {
namespace {

// Loaded when a call is first worth taking, so that no other process pays for it.
struct Kernels {
  void* library = dlopen(GEMMSWEEP_SONAME, RTLD_NOW);
  std::string error = library != nullptr ? "" : dlerror();

  template <class Pointer>
  Pointer function(const char* name) {
    return reinterpret_cast<Pointer>(library != nullptr ? dlsym(library, name) : nullptr);
  }
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define GEMMSWEEP_ENTRY(name) \
  decltype(&gemmsweep_##name) name = function<decltype(&gemmsweep_##name)>("gemmsweep_" #name)
  GEMMSWEEP_ENTRY(workspace_bytes);
  GEMMSWEEP_ENTRY(run);
  GEMMSWEEP_ENTRY(last_error);
#undef GEMMSWEEP_ENTRY
  // NOLINTEND(bugprone-macro-parentheses)
};

const Kernels& our_kernels() {
  static const auto* const loaded = new Kernels;
  return *loaded;
}

enum class Trust : std::uint8_t { unchecked, agreed, disagreed };

// The way of all calls that are alike.
struct Route {
  const char* kernel = nullptr;  // null where they are passed on
  std::string reason;
  std::string product;
  Card* card = nullptr;
  std::size_t workspace_bytes = 0;
  std::atomic<Trust> trust = settings().check ? Trust::unchecked : Trust::agreed;
  // Where its calls are counted: those that go as decided, and the others by their own reason.
  CallLog::Line* line = nullptr;
  std::map<std::string, CallLog::Line*> exceptions;
};

// What became of one call. Without a status it is still to be passed on.
struct Outcome {
  std::string_view reason;  // why it does not go its route's way
  std::optional<cublasStatus_t> status;
};

class Process {
 public:
  Route& route_of(const Call& call) {
    const auto context = settings().record_only ? library::no_context : library::current_context();
    const Key key =
        library::key_of(call.gemm, context, reinterpret_cast<std::intptr_t>(call.caller),
                        reinterpret_cast<std::intptr_t>(call.obstacle), call.fast_accumulate,
                        call.groups.empty() ? 0 : std::hash<std::string>{}(call.groups));
    {
      const std::scoped_lock lock(mutex_);
      if (const auto found = routes_.find(key); found != routes_.end()) return *found->second;
      if (routes_.size() >= most_routes) return overflow_;
    }
    // Outside the lock, since it waits for the loader, whose holder may be calling cuBLAS.
    auto route = new_route(call, context);
    const std::scoped_lock lock(mutex_);
    return *routes_.try_emplace(key, std::move(route)).first->second;
  }

  void count(Route& route, std::string_view exception = {}) {
    const std::scoped_lock lock(mutex_);
    auto*& line = exception.empty() ? route.line : route.exceptions[std::string(exception)];
    if (line != nullptr) return line->count();
    const bool taken = exception.empty() && route.kernel != nullptr;
    const std::string_view reason = exception.empty() ? route.reason : exception;
    std::string name(taken ? route.kernel : reason);
    if (!taken && !settings().record_only) name.insert(0, passed_on);
    line = &log_.add(std::move(name), route.product);
  }

  Route refused{.reason = "it returned an error"};

  void print_summary() {
    const std::scoped_lock lock(mutex_);
    if (const std::string text = log_.text(); !text.empty())
      print(summary_of(read_call_table(text)));
  }

 private:
  using Key = decltype(library::key_of({}, 0, 0, 0, 0, 0));
  // Shapes that never repeat must not fill the memory.
  static constexpr std::size_t most_routes = 200'000;

  Card& card_of(unsigned long long context) {
    const std::scoped_lock lock(mutex_);
    return cards_[context];
  }

  std::unique_ptr<Route> new_route(const Call& call, unsigned long long context) {
    auto route = std::make_unique<Route>();
    if (call.described) route->product = product_text(call.gemm, call.fast_accumulate, call.groups);
    if (call.obstacle != nullptr) {
      route->reason = call.obstacle;
    } else if (lies_in_cublas(call.caller)) {
      route->reason = "a step of another cuBLAS routine";  // which may use private attributes
    } else if (context != library::no_context) {
      const library::RelaxedCapture relaxed;
      route->card = &card_of(context);
      decide(*route, call.gemm);
    } else if (!settings().record_only) {
      route->reason = "the thread has no current GPU";
    }
    return route;
  }

  static void decide(Route& route, const gemmsweep_gemm& gemm) {
    const Choice choice = choose(gemm, route.card->name, route.card->capability);
    if (choice.kernel == nullptr) {
      route.reason = choice.reason;
    } else if (our_kernels().run == nullptr) {
      route.reason = "our kernels did not load: " + our_kernels().error;
    } else if (our_kernels().workspace_bytes(&gemm, choice.kernel, &route.workspace_bytes) !=
               GEMMSWEEP_OK) {
      route.reason = our_kernels().last_error();
    } else if (route.workspace_bytes > route.card->scratch_cap) {
      route.reason = "it needs more than " + std::to_string(route.card->scratch_cap >> 20) +
                     " MiB of scratch (--max-scratch)";
    } else {
      route.kernel = choice.kernel;
    }
  }

  std::mutex mutex_;
  std::unordered_map<Key, std::unique_ptr<Route>, library::KeyHash> routes_;
  Route overflow_{.reason = "too many different shapes"};
  std::map<unsigned long long, Card> cards_;
  CallLog log_{settings().table};
};

// Never destroyed: a program may call cuBLAS until its very end.
std::atomic<Process*> this_process = nullptr;
// The default model calls the loader on every use.
[[gnu::tls_model("initial-exec")]] thread_local bool inside = false;

Process& process() {
  Process* known = this_process.load();
  if (known != nullptr) return *known;
  auto made = std::make_unique<Process>();
  return this_process.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

// A child starts anew: the counts are its parent's, and another thread may have held a lock.
[[gnu::constructor]] void forget_on_fork() {
  pthread_atfork(nullptr, nullptr, [] { this_process = nullptr; });
}

[[gnu::destructor]] void summarise_at_exit() {
  if (this_process != nullptr && settings().table.empty()) process().print_summary();
}

// The route stays unchecked where the check cannot be made.
void check_route(const Call& call, const gemmsweep_operands& operands, Route& route) {
  const CheckResult result = check_call(call, operands, *route.card, [&](const auto& redirected) {
    return our_kernels().run(&call.gemm, route.kernel, &redirected, call.stream) == GEMMSWEEP_OK;
  });
  if (!result.disagreement.empty()) {
    route.trust = Trust::disagreed;
    warn(std::string(route.kernel) + " disagrees with cuBLAS, which keeps " +
         product_label(route.product) + ": " + result.disagreement);
  }
  Trust unchecked = Trust::unchecked;
  if (result.made) route.trust.compare_exchange_strong(unchecked, Trust::agreed);
}

Outcome take(const Call& call, Route& route) {
  constexpr std::string_view disagreed = "ours disagreed with it under --check";
  if (route.trust == Trust::disagreed) return {disagreed};
  if (const char* const obstacle = call.closer_look()) return {obstacle};
  const library::RelaxedCapture relaxed;
  CUstreamCaptureStatus status{};
  cuuint64_t capture = 0;
  if (library::driver().capture_info(call.stream, &status, &capture, nullptr, nullptr, nullptr) !=
          CUDA_SUCCESS ||
      status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) {
    return {"the stream takes no work"};
  }
  const bool capturing = status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (capturing && route.trust == Trust::unchecked) return {"--check cannot run during a capture"};

  gemmsweep_operands operands = call.operands;
  operands.workspace_bytes = route.workspace_bytes;
  Loan loan;
  if (route.workspace_bytes > 0 && capturing) {
    operands.workspace = route.card->keep_for_graph(route.workspace_bytes, call.stream, capture);
    if (operands.workspace == nullptr) return {"graphs have used up their share of the scratch"};
  } else if (route.workspace_bytes > 0) {
    loan = route.card->borrow(route.workspace_bytes, call.stream);
    if (!loan) return {"the GPU's memory was short"};
    operands.workspace = loan.get();
  }
  if (route.trust == Trust::unchecked) check_route(call, operands, route);
  if (route.trust == Trust::unchecked) return {"--check lacked memory or a launch failed"};
  if (route.trust == Trust::disagreed) return {disagreed};

  const gemmsweep_status result =
      our_kernels().run(&call.gemm, route.kernel, &operands, call.stream);
  if (result == GEMMSWEEP_OK) return {.status = CUBLAS_STATUS_SUCCESS};
  // Only float32 has two kernels that write C, so only there can a failure have spoilt the addend.
  const bool spoilt = result == GEMMSWEEP_FAILED && call.gemm.input == GEMMSWEEP_FLOAT32 &&
                      operands.addend == operands.c;
  return {our_kernels().last_error(),
          spoilt ? std::optional(CUBLAS_STATUS_EXECUTION_FAILED) : std::nullopt};
}

}  // namespace

bool within_call() { return inside; }

cublasStatus_t dispatch(const Call& call) noexcept {
  inside = true;
  Outcome outcome;
  try {
    Route& route = process().route_of(call);
    if (route.kernel != nullptr) outcome = take(call, route);
    if (!outcome.status) outcome.status = call.pass_on(call.operands.c);
    if (outcome.status == CUBLAS_STATUS_SUCCESS) {
      process().count(route, outcome.reason);
    } else {
      process().count(process().refused);
    }
  } catch (const std::exception&) {  // the host's memory is short
    if (!outcome.status) outcome.status = call.pass_on(call.operands.c);
  }
  inside = false;
  return *outcome.status;
}

}  // namespace gemmsweep::preload
