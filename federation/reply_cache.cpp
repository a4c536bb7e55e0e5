#include "federation/reply_cache.h"

#include <utility>

namespace weft::federation {
namespace {

constexpr size_t kOverheadBytes = 512;

}  // namespace

ReplyCache::Entry::Entry(Entry&& other) noexcept
    : cache_(other.cache_),
      key_(std::move(other.key_)),
      known_(std::move(other.known_)),
      is_awaited_(std::exchange(other.is_awaited_, false)),
      arriving_(std::move(other.arriving_)),
      bytes_(other.bytes_),
      sent_(other.sent_) {}

void ReplyCache::Entry::add(const rdf::Batch& batch) {
  if (!arriving_) return;
  bytes_ += batch.bytes();
  // One reply may not push out all the others.
  if (bytes_ > cache_->capacity_bytes_ / 4 || rdf::has_blank_node(batch)) return arriving_.reset();
  arriving_->append(batch);
}

void ReplyCache::Entry::complete() {
  if (arriving_) {
    auto rows = std::make_shared<const rdf::Batch>(*std::exchange(arriving_, std::nullopt));
    // An arena may be up to twice the text in it.
    cache_->keep({key_, std::move(rows), 2 * bytes_ + key_.size() + kOverheadBytes, sent_});
  }
  release_waiters();
}

void ReplyCache::Entry::release_waiters() {
  if (!std::exchange(is_awaited_, false)) return;
  const std::scoped_lock lock(cache_->mutex_);
  cache_->under_way_.erase(key_);
  cache_->settled_.notify_all();
}

async::Task<ReplyCache::Entry> ReplyCache::look_up(std::string key, std::chrono::milliseconds tolerated_age,
                                                   async::Context context) {
  Entry entry(*this, std::move(key));
  std::unique_lock lock(mutex_);
  bool has_waited = false;
  for (; under_way_.contains(entry.key_); has_waited = true) co_await settled_.wait(lock, context);
  if (const auto kept = by_key_.find(entry.key_); kept != by_key_.end()) {
    if (std::chrono::ceil<std::chrono::milliseconds>(async::Clock::now() - kept->second->time) < tolerated_age) {
      by_use_.splice(by_use_.begin(), by_use_, kept->second);
      entry.known_ = kept->second->rows;
    }
  }
  // If the reply that it waited for was not kept, its own will not be either, and nobody should wait again.
  if (!entry.known_ && !has_waited) entry.is_awaited_ = under_way_.insert(entry.key_).second;
  lock.unlock();
  co_return entry;
}

void ReplyCache::keep(Kept reply) {
  const std::scoped_lock lock(mutex_);
  if (const auto old = by_key_.find(reply.key); old != by_key_.end()) drop(old->second);
  bytes_ += reply.bytes;
  by_use_.push_front(std::move(reply));
  by_key_.emplace(by_use_.front().key, by_use_.begin());
  while (bytes_ > capacity_bytes_) drop(std::prev(by_use_.end()));
}

void ReplyCache::drop(std::list<Kept>::iterator reply) {
  bytes_ -= reply->bytes;
  by_key_.erase(reply->key);
  by_use_.erase(reply);
}

void ReplyCache::clear() {
  const std::scoped_lock lock(mutex_);
  while (!by_use_.empty()) drop(by_use_.begin());
}

}  // namespace weft::federation
