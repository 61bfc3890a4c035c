#include "run/user_program.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <string_view>

#include "io/text/descriptor.hpp"

namespace gemmsweep {
namespace {

// Those of job control are left to stop and continue us too, as the shell expects.
sigset_t relayed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, number);
  return signals;
}

// Returns only if it fails.
void become(std::span<const std::string> words, const Variables& variables) {
  for (const auto& [name, value] : variables) {
    static_cast<void>(value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str()));
  }
  std::vector<char*> arguments;
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
}

struct Pipe {
  io::Descriptor reader, writer;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Failure("cannot make a pipe: " + io::last_error());
    reader = io::Descriptor(ends[0]);
    writer = io::Descriptor(ends[1]);
  }

  // Waits for some text, or until every writer has closed it.
  std::string last_words() {
    writer = io::Descriptor();
    std::array<char, 256> text{};
    return read(reader.number(), text.data(), text.size() - 1) > 0 ? text.data() : "";
  }
};

// Whoever picks processes by name, as pkill does, must find the witness only with the program.
void drop_our_name() {
  const std::string name = "witness";
  prctl(PR_SET_NAME, name.c_str());
  prctl(PR_SET_DUMPABLE, 0);             // hides which file it runs
  char* last = program_invocation_name;  // the words of the command line follow it in memory
  while (std::string_view(last) != "--") last += std::strlen(last) + 1;
  std::fill(program_invocation_name, last + 2, ' ');
  name.copy(program_invocation_name, last - program_invocation_name);
}

// A signal does not say who else got it. So a second child, of which no sender knows, reports those
// that reach it: they went to the whole group or job, and so to the program too.
[[noreturn]] void bear_witness(pid_t parent, const sigset_t& signals, Pipe& start) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  drop_our_name();
  start.writer = io::Descriptor();
  while (getppid() == parent) {
    const int number = sigwaitinfo(&signals, nullptr);
    if (number > 0) sigqueue(parent, SIGRTMIN, {.sival_int = number});
  }
  _exit(0);
}

int relay_until_it_ends(pid_t child, pid_t witness, const sigset_t& signals) {
  using Clock = std::chrono::steady_clock;
  // `timeout` signals us before the group, and Slurm one process after the other.
  constexpr std::chrono::milliseconds spread(200);
  std::deque<std::pair<int, Clock::time_point>> held;
  std::map<int, Clock::time_point> witnessed;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    timespec rest{};
    if (!held.empty()) {
      const std::chrono::nanoseconds left = held.front().second + spread - Clock::now();
      rest.tv_nsec = std::max<std::int64_t>(left.count(), 0);
    }
    siginfo_t sent{};
    if (sigtimedwait(&signals, &sent, held.empty() ? nullptr : &rest) > 0) {
      if (sent.si_code == SI_QUEUE && sent.si_pid == witness) {
        witnessed[sent.si_value.sival_int] = Clock::now();
      } else if (sent.si_signo != SIGCHLD && sent.si_pid != child) {
        held.emplace_back(sent.si_signo, Clock::now());
      }
    } else if (errno == EAGAIN) {
      const auto [number, time] = held.front();
      held.pop_front();
      const bool went_to_all = witnessed.contains(number) && witnessed[number] >= time - spread;
      if (!went_to_all || getpgid(child) != getpgrp()) kill(child, number);
    }
  }
  return status;
}

}  // namespace

int run_user_program(std::span<const std::string> words, const Variables& variables) {
  Pipe start, failure;
  const sigset_t signals = relayed_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  const auto inherited_action = std::signal(SIGCHLD, SIG_DFL);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) throw Failure("cannot start a process: " + io::last_error());
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    start.last_words();  // until the witness is ready
    static_cast<void>(std::signal(SIGCHLD, inherited_action));
    static_cast<void>(std::signal(SIGXFSZ, SIG_DFL));  // which `run_program` ignores
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    if (getppid() == parent) become(words, variables);
    static_cast<void>(failure.writer.write(io::last_error()));
    _exit(1);
  }
  failure.writer = io::Descriptor();
  // After the child, or it could report a signal that the child missed. Without it, all are
  // relayed.
  const pid_t witness = fork();
  if (witness == 0) bear_witness(parent, signals, start);
  start.writer = io::Descriptor();
  const std::string cause = failure.last_words();
  const int status = relay_until_it_ends(child, witness, signals);
  if (witness > 0 && kill(witness, SIGKILL) == 0) waitpid(witness, nullptr, 0);
  if (!cause.empty()) throw InputError(fmt::format("cannot run {}: {}", words.front(), cause));
  return status;
}

ExitCode end_like(int status) {
  if (WIFEXITED(status)) return static_cast<ExitCode>(WEXITSTATUS(status));
  const int number = WTERMSIG(status);
  prctl(PR_SET_DUMPABLE, 0);  // a core file of ours could replace the program's
  static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  static_cast<void>(std::raise(number));
  return static_cast<ExitCode>(128 + number);  // the first process of a container outlives it
}

}  // namespace gemmsweep
