#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "federation/source.h"

namespace weft::execops {

/// A plan rested on something that has turned out false. The mediator plans again.
class AssumptionFailed : public Error {
 public:
  using Error::Error;
};

/// The query needs blank nodes of this source from more than one reply.
class BlankNodesSpread : public AssumptionFailed {
 public:
  explicit BlankNodesSpread(federation::Source& source)
      : AssumptionFailed("blank nodes came in several replies"), source_(&source) {}
  federation::Source& source() const { return *source_; }

 private:
  federation::Source* source_;
};

/// An endpoint's blank node labels mean nothing beyond one reply. A plan assumes that it meets each endpoint's blank
/// nodes in at most one, and never needs to ask about them. This throws BlankNodesSpread when that fails.
class BlankNodeWatch {
 public:
  void check_reply(federation::Source& source, const rdf::Batch& rows);
  static void check_keys(federation::Source& source, const rdf::Batch& keys);

  /// True before the first row with such a node is passed on.
  bool has_seen_any() const { return has_seen_any_; }
  void reset();

 private:
  std::mutex mutex_;
  std::map<const federation::Source*, std::string> reply_of_;
  std::atomic<bool> has_seen_any_ = false;
};

}  // namespace weft::execops
