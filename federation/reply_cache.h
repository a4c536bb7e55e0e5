#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "async/signal.h"
#include "rdf/batch.h"

namespace weft::federation {

/// Whole replies by request, the least recently used going first. A task that looks up a request which another has
/// just sent waits for that reply. Replies with blank nodes are not kept. Safe from many threads.
class ReplyCache {
 public:
  /// Holds a kept reply, or else takes one as it arrives.
  class Entry {
   public:
    Entry(Entry&& other) noexcept;
    ~Entry() { release_waiters(); }

    /// Null if the request must be sent.
    const std::shared_ptr<const rdf::Batch>& rows() const { return known_; }
    void add(const rdf::Batch& batch);
    /// Keeps what was added.
    void complete();
    /// Lets waiting tasks send the request themselves.
    void release_waiters();

   private:
    friend class ReplyCache;
    Entry(ReplyCache& cache, std::string key) : cache_(&cache), key_(std::move(key)) {}

    ReplyCache* cache_;
    std::string key_;
    std::shared_ptr<const rdf::Batch> known_;
    bool is_awaited_ = false;
    /// Empty once it is too large, or holds a blank node.
    std::optional<rdf::Batch> arriving_{std::in_place};
    size_t bytes_ = 0;
    async::Clock::time_point sent_ = async::Clock::now();
  };

  explicit ReplyCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  bool has_room() const { return capacity_bytes_ > 0; }
  async::Task<Entry> look_up(std::string key, std::chrono::milliseconds tolerated_age, async::Context context);
  void clear();

 private:
  struct Kept {
    std::string key;
    std::shared_ptr<const rdf::Batch> rows;
    size_t bytes;
    async::Clock::time_point time;
  };

  void keep(Kept reply);
  void drop(std::list<Kept>::iterator reply);

  size_t capacity_bytes_;
  std::mutex mutex_;
  async::Signal settled_;
  std::list<Kept> by_use_;
  std::unordered_map<std::string_view, std::list<Kept>::iterator> by_key_;
  std::unordered_set<std::string> under_way_;
  size_t bytes_ = 0;
};

}  // namespace weft::federation
