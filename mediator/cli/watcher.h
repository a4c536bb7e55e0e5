#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "mediator/cli/output.h"

namespace weft::cli {

/// Watches over a query or an export from a thread of its own. It cancels it on Ctrl-C, SIGTERM or SIGHUP, and when
/// standard output is closed, and shows progress on a terminal.
class Watcher {
 public:
  struct Work {
    std::function<void()> cancel;
    std::function<std::string()> progress;  // One line.
    /// Its output is likely to reach the terminal through a pipe, and progress would then run into it.
    bool may_be_piped_to_terminal = false;
  };

  /// Call it before any other thread starts, so that all inherit the blocked signals.
  static void hold_signals();
  /// A signalfd from which the held signals can be read.
  static int open_signals();

  Watcher(Work work, Output& output);
  ~Watcher();

  /// Runs `write`, which hands the pieces of the output to its argument. Throws ReaderLeft if that is why it was
  /// cancelled.
  void run(const std::function<void(const std::function<void(std::string_view)>&)>& write);

 private:
  void watch();
  void show_progress();
  /// For good.
  void hide_progress();

  Output& output_;
  Work work_;
  int signals_;
  int ended_;
  std::atomic<bool> reader_left_ = false;
  std::mutex mutex_;
  bool may_show_progress_;
  bool has_shown_progress_ = false;
  std::thread thread_;
};

}  // namespace weft::cli
