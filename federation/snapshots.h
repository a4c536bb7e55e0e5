#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace weft::federation {

class Source;

/// The version of each source's data that one query reads, so that its plan and its rows rest on the same. Safe from
/// many threads.
class Snapshots {
 public:
  /// The first one that was offered for the source, which must outlive the query.
  template <class Data>
  std::shared_ptr<const Data> pin(const Source& source, std::shared_ptr<const Data> offered) {
    const std::scoped_lock lock(mutex_);
    return std::static_pointer_cast<const Data>(pinned_.try_emplace(&source, std::move(offered)).first->second);
  }

 private:
  std::mutex mutex_;
  std::map<const Source*, std::shared_ptr<const void>> pinned_;
};

}  // namespace weft::federation
