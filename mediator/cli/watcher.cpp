#include "mediator/cli/watcher.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "mediator/cli/arguments.h"

namespace weft::cli {
namespace {

constexpr int kTickMilliseconds = 300;
constexpr int kGraceMilliseconds = 800;
constexpr const char* kClearLine = "\r\x1b[K";

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

int Watcher::open_signals() {
  const sigset_t signals = stop_signals();
  return signalfd(-1, &signals, SFD_CLOEXEC);
}

void Watcher::hold_signals() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Watcher::Watcher(Work work, bool writes_to_standard_output)
    : work_(std::move(work)),
      signals_(open_signals()),
      ended_(eventfd(0, EFD_CLOEXEC)),
      may_show_progress_(isatty(STDERR_FILENO) != 0),
      thread_(&Watcher::watch, this, writes_to_standard_output) {}

Watcher::~Watcher() {
  eventfd_write(ended_, 1);
  thread_.join();
  hide_progress();
  close(signals_);
  close(ended_);
}

void Watcher::watch(bool writes_to_standard_output) {
  std::array<pollfd, 3> watched = {
      {{ended_, POLLIN, 0}, {signals_, POLLIN, 0}, {writes_to_standard_output ? STDOUT_FILENO : -1, 0, 0}}};
  while (poll(watched.data(), watched.size(), kTickMilliseconds) <= 0) show_progress();
  if (watched[0].revents != 0) return;
  reader_left_ = watched[2].revents != 0;
  work_.cancel();
  // The main thread may be stuck writing to a reader that does not read.
  if (writes_to_standard_output && poll(watched.data(), 1, kGraceMilliseconds) == 0) _exit(kFailed);
}

void Watcher::show_progress() {
  const std::scoped_lock lock(mutex_);
  if (!may_show_progress_) return;
  fmt::print(stderr, "{}{}", kClearLine, work_.progress());
  has_shown_progress_ = true;
}

void Watcher::hide_progress() {
  const std::scoped_lock lock(mutex_);
  may_show_progress_ = false;
  if (std::exchange(has_shown_progress_, false)) std::fputs(kClearLine, stderr);
}

}  // namespace weft::cli
