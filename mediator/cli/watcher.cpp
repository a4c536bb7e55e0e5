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
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // As under nohup.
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

Watcher::Watcher(Work work, Output& output)
    : output_(output),
      work_(std::move(work)),
      signals_(open_signals()),
      ended_(eventfd(0, EFD_CLOEXEC)),
      may_show_progress_(isatty(STDERR_FILENO) != 0),
      thread_(&Watcher::watch, this) {}

Watcher::~Watcher() {
  eventfd_write(ended_, 1);
  thread_.join();
  hide_progress();
  close(signals_);
  close(ended_);
}

void Watcher::run(const std::function<void(const std::function<void(std::string_view)>&)>& write) {
  const bool ends_progress = output_.is_terminal() || (output_.is_standard() && work_.may_be_piped_to_terminal);
  try {
    write([&](std::string_view piece) {
      if (ends_progress) hide_progress();
      output_.write(piece);
    });
  } catch (const Cancelled&) {
    if (reader_left_) throw ReaderLeft();
    throw;
  }
}

void Watcher::watch() {
  std::array<pollfd, 3> watched = {
      {{ended_, POLLIN, 0}, {signals_, POLLIN, 0}, {output_.is_standard() ? STDOUT_FILENO : -1, 0, 0}}};
  while (poll(watched.data(), watched.size(), kTickMilliseconds) <= 0) show_progress();
  if (watched[0].revents != 0) return;
  reader_left_ = watched[2].revents != 0;
  work_.cancel();
  // The main thread may be stuck writing to a reader that does not read.
  if (output_.is_standard() && poll(watched.data(), 1, kGraceMilliseconds) == 0) _exit(kFailed);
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
