#pragma once

#include <optional>

#include "federation/endpoint/profile.h"
#include "federation/endpoint/select.h"
#include "federation/source.h"
#include "rdf/row_set.h"

namespace weft::federation {

/// A request in the form that one engine gets right: what to ask, and how to check what comes back.
class RequestForm {
 public:
  /// Limits a request to some of its rows, and tells what holds for those.
  struct Narrowing {
    /// Sent as it is.
    sparql::ExprPtr condition;
    sparql::VariableSet iris;
    /// The engine gives none of them twice.
    bool has_no_repeats;
  };

  RequestForm(const Request& request, const Profile& profile, const SourceConfig& config,
              const Narrowing& narrowing = {});

  /// The keys to send, in blocks. Null if the request goes without; no rows if there is nothing to ask.
  const rdf::Batch* keys() const { return keys_ ? &*keys_ : nullptr; }
  /// It has no keys and no limit, and is expected to give many rows, each as it is stored.
  bool is_large() const { return is_large_; }
  /// The query for one block of those keys, or for null.
  Select select(const rdf::Batch* block) const;
  /// What that query reads, before it selects or counts.
  sparql::PatternPtr matches(const rdf::Batch* block = nullptr) const;

  /// Takes the reply to `select(block)`, and passes on the rows that the request means.
  class Checker final : public Sink {
   public:
    Checker(const Source& source, const RequestForm& form, const rdf::Batch* block, Sink& sink);
    async::Task<> push(rdf::Batch batch) override;

    /// Whether a reply cut at `limit` has yielded fewer rows than the request's limit, so that a longer one must
    /// follow. That one may repeat rows; they are not passed on again.
    bool falls_short(uint64_t limit);

   private:
    const Source& source_;
    const RequestForm& form_;
    Sink& sink_;
    std::optional<rdf::RowSet> block_;
    std::optional<rdf::RowSet> seen_;
    uint64_t received_rows_ = 0;
  };

 private:
  struct Constant {
    rdf::Variable variable;
    rdf::OwnedTerm term;
  };

  void rewrite_triples(const sparql::Bgp& bgp, bool union_default_graph);
  void choose_filter(const Request& request, const Narrowing& narrowing, const sparql::VariableSet& resources);
  /// `iris` are the variables that hold no literal.
  void choose_merging(const Request& request, const sparql::VariableSet& iris, bool may_repeat);
  void choose_keys(const rdf::Batch& keys, const sparql::VariableSet& resources);
  sparql::PatternPtr restricted(sparql::PatternPtr pattern, const rdf::Batch& keys) const;

  const Profile& profile_;
  std::vector<rdf::Variable> wanted_;
  Select select_;
  sparql::ExprPtr filter_;
  std::optional<rdf::Batch> keys_;
  /// Constants that the engine would match wrongly, and that variables stand in for.
  std::vector<Constant> constants_;
  sparql::VariableSet graph_variables_;
  /// The url lists the named graphs.
  bool has_listed_graphs_;
  /// The selected variables that every true row binds.
  sparql::VariableSet certain_;
  bool removes_duplicates_ = false;
  /// The endpoint counts the rows that are equal on the wanted variables: rows of these, if it may repeat some.
  bool counts_ = false;
  std::vector<rdf::Variable> counted_variables_;
  bool is_large_ = false;
};

}  // namespace weft::federation
