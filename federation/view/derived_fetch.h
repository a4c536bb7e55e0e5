#pragma once

#include "federation/source.h"
#include "federation/view/view.h"

namespace weft::federation::view {

/// Answers a request for one triple pattern from any source: its constants and keys are translated on the way there,
/// and each triple that comes back goes through the view.
class DerivedFetch {
 public:
  /// All three must outlive it.
  DerivedFetch(const View& view, const Request& request, Source& source);

  /// What the source is asked, each for one triple pattern.
  const std::vector<Request>& requests() const { return requests_; }

  async::Task<> run(Sink& sink, Caller caller) const;

 private:
  void add_requests(const Way& way);
  /// The solutions, with all their variables, that follow from matches of a held pattern.
  rdf::Batch solutions(const rdf::Batch& matches, const sparql::TriplePattern& held) const;

  const View& view_;
  const Request& request_;
  Source& source_;
  const sparql::TriplePattern& pattern_;
  /// Its subject is not wanted, so the source need send only what differs in the rest, as for a list of classes.
  bool ignores_subject_ = false;
  std::vector<sparql::ExprPtr> filters_;
  std::vector<Request> requests_;
};

}  // namespace weft::federation::view
