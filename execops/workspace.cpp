#include "execops/workspace.h"

namespace weft::execops {

Workspace::Extent Workspace::write(std::string_view bytes) {
  std::unique_lock lock(mutex_);
  if (!file_) file_.emplace();
  const Extent extent{end_of_file_, bytes.size()};
  end_of_file_ += extent.size;
  needed_bytes_ += extent.size;
  lock.unlock();
  file_->write(extent.offset, bytes);
  spilled_bytes_ += extent.size;
  return extent;
}

void Workspace::discard(Extent extent) {
  const std::scoped_lock lock(mutex_);
  needed_bytes_ -= extent.size;
  if (needed_bytes_ == 0) end_of_file_ = 0;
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
