#include "execops/workspace.h"

namespace weft::execops {

Workspace::Extent Workspace::write(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  if (!file_) file_.emplace();
  Extent extent{end_of_file_, bytes.size(), bytes.size()};
  if (const auto fit = free_.lower_bound(bytes.size()); fit != free_.end() && fit->first / 2 <= bytes.size()) {
    extent = {fit->second, bytes.size(), fit->first};
    free_.erase(fit);
  } else {
    end_of_file_ += extent.room;
  }
  lock.unlock();
  file_->write(extent.offset, bytes);
  spilled_bytes_ += extent.size;
  return extent;
}

void Workspace::discard(Extent extent) {
  const std::scoped_lock lock(mutex_);
  free_.emplace(extent.room, extent.offset);
}

void Workspace::note_choice(std::string_view choice) {
  const std::scoped_lock lock(mutex_);
  if (!choices_.contains(choice)) choices_.emplace(choice);
}

void Workspace::note_error(std::string_view error) {
  const std::scoped_lock lock(mutex_);
  errors_.emplace(error);
}

std::vector<std::string> Workspace::choices() const {
  const std::scoped_lock lock(mutex_);
  return {choices_.begin(), choices_.end()};
}

std::vector<std::string> Workspace::errors() const {
  const std::scoped_lock lock(mutex_);
  return {errors_.begin(), errors_.end()};
}

}  // namespace weft::execops
