#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace weft::cli {

/// Watches over a query or an export from a thread of its own. It cancels it on Ctrl-C, on SIGTERM and when standard
/// output is closed, and shows progress on a terminal.
class Watcher {
 public:
  struct Work {
    std::function<void()> cancel;
    std::function<std::string()> progress;  // One line.
  };

  /// Call it before any other thread starts, so that all inherit the blocked signals.
  static void hold_signals();
  /// A signalfd from which the held signals can be read.
  static int open_signals();

  Watcher(Work work, bool writes_to_standard_output);
  ~Watcher();

  /// Ends the progress line for good, before the answer is written to the same terminal.
  void hide_progress();
  bool reader_left() const { return reader_left_; }

 private:
  void watch(bool writes_to_standard_output);
  void show_progress();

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
