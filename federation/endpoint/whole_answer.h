#pragma once

#include "federation/endpoint/endpoint.h"
#include "rdf/delivered_rows.h"

namespace weft::federation {

/// Gets every row of one query from an endpoint, each once, through retries and past row caps, or fails.
class WholeAnswer final : private Sink {
 public:
  enum class Outcome { Delivered, AskForLess };
  enum class Divisible { No, Yes };

  WholeAnswer(Endpoint& endpoint, Select select, Sink& sink, Caller caller);

  /// AskForLess comes only for a divisible request, and only while no row has been pushed.
  async::Task<Outcome> fetch(Divisible divisible = Divisible::No);
  /// For a small answer.
  static async::Task<rdf::Batch> collect(Endpoint& endpoint, Select select, Caller caller);
  /// How often the endpoint has timed out on this request and on those that it was divided from.
  int timeouts = 0;

 private:
  async::Task<Outcome> fetch_from_endpoint(Divisible divisible);
  /// Throws Fault when retries have not helped.
  async::Task<Endpoint::End> attempt_until_read(Divisible divisible);
  /// False if there is to be none.
  bool prepare_retry(const Fault& fault, int attempts, Divisible divisible);
  /// Prepares to read the rows again. False if some that were pushed could not be told apart from the rest.
  bool restart();
  /// At the end. A row that has not come again was deleted, or else has gone out twice in two spellings.
  void require_same_rows() const;
  /// The rows of a reply as they arrive.
  async::Task<> push(rdf::Batch batch) override;
  /// One that another reply may spell otherwise, as it will a blank node.
  bool has_passing_term(const rdf::Batch& batch) const;
  bool cuts_doubles() const;
  void repair(rdf::Batch& batch);
  enum class Rest { None, Follows };
  async::Task<> deliver(rdf::Batch batch, Rest rest = Rest::Follows);
  async::Task<std::optional<uint64_t>> unannounced_cap(const Endpoint::End& end);
  async::Task<uint64_t> total_rows();

  async::Task<> fetch_pages(uint64_t page_rows);
  async::Task<> fetch_all_pages();
  async::Task<bool> try_unordered_pages(uint64_t total);
  async::Task<> fetch_ordered_pages(uint64_t total);
  async::Task<> fetch_blank_rows_apart();
  async::Task<rdf::Batch> fetch_page(const sparql::PatternPtr& pattern, uint64_t offset, uint64_t rows, Caller caller);
  SourceError cannot_page(std::string_view reason) const;

  Endpoint& endpoint_;
  Select select_;
  Sink& sink_;
  Caller caller_;
  rdf::DeliveredRows delivered_;
  bool delivered_passing_term_ = false;
  Endpoint::Format format_;
  std::optional<ReplyCache::Entry> entry_;
  sparql::VariableSet repaired_;
  /// The rows of this attempt from its first passing term on, where a later row may yet make it begin again.
  rdf::Batch held_;
  std::optional<uint64_t> total_rows_;
  uint64_t page_rows_ = 0;
  /// Its rows are those with blank nodes, which must come in one reply.
  bool must_fit_one_reply_ = false;
  bool may_set_blank_rows_apart_ = true;
};

}  // namespace weft::federation
