#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::federation {

enum class JoinMethod { Auto, Hash, Bind, Nested };
enum class OnError { Fail, Partial };

/// docs/catalog.md says what each one means.
struct Settings {
  size_t batch_rows = 2048;
  size_t queue_batches = 4;
  std::chrono::milliseconds batch_wait{50};
  size_t buffered_rows = 100;
  size_t threads = 0;  // 0: one a core.
  size_t parallel_requests = 4;
  JoinMethod join = JoinMethod::Auto;
  std::vector<std::string> rules_off;
  std::optional<size_t> memory_limit;
  size_t reply_limit = size_t{8} << 30;
  size_t cache_size = size_t{64} << 20;
  std::optional<std::chrono::milliseconds> timeout;
  std::chrono::milliseconds request_timeout{60'000};
  OnError on_error = OnError::Fail;
  std::vector<std::string> allow_services;

  /// `value` as it is typed after `--set KEY=`; the items of a list are separated by commas. Throws InputError.
  void set(std::string_view key, std::string_view value);
};

}  // namespace weft::federation
