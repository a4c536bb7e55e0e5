#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "async/context.h"
#include "federation/settings.h"
#include "federation/source_config.h"
#include "rdf/batch.h"
#include "sparql/algebra.h"

namespace weft::federation {

/// Takes batches, from any number of tasks at once. A push that has to wait suspends its producer, which is all the
/// back-pressure there is. Once no more rows are wanted, it throws Cancelled.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual async::Task<> push(rdf::Batch batch) = 0;
};

/// What one query has cost at one source.
struct Traffic {
  std::atomic<uint64_t> requests = 0;  // HTTP requests or SQL statements.
  std::atomic<uint64_t> bytes = 0;     // Received.
};

class ReplyCache;
class Snapshots;
struct PatternValues;
namespace view {
struct View;
}

/// What a source needs from the query that calls it. It all outlives the call.
struct Caller {
  async::Context context;
  const Settings* settings = nullptr;
  Traffic* traffic = nullptr;
  /// Where counting is dear, a probe stops here.
  size_t count_limit = 250'000;
  /// The replies that this query has had, so that an identical request is sent once. May be null.
  ReplyCache* replies = nullptr;
  /// May be null.
  Snapshots* snapshots = nullptr;
  /// A probe is to fill in `Estimate::values`, if that takes no request.
  bool wants_values = false;

  Caller in(async::Context other) const {
    return {std::move(other), settings, traffic, count_limit, replies, snapshots, wants_values};
  }
};

struct Request {
  /// A Bgp of one triple pattern, or a pattern that the source `evaluates`. It holds no Graph node: a triple pattern
  /// with no graph matches the source's default graph, and one with a graph its named graphs. Graphs are sets, so each
  /// solution of a Bgp comes once.
  sparql::PatternPtr pattern;
  /// The columns to return. Leaving a variable out merges no rows.
  std::vector<rdf::Variable> variables;

  // The rest lets a source send less. It may ignore any of it, for the caller checks again.

  /// Only solutions that agree with one of these rows are wanted, and none of them twice. The rows are distinct and
  /// fully bound, and their variables are certain in `pattern` and among `variables`. There may be any number of rows,
  /// with any terms, other sources' blank nodes too; the source cuts them into blocks that suit it.
  std::shared_ptr<const rdf::Batch> keys;
  /// Only solutions that pass these are wanted. They are deterministic, hold no EXISTS, and read only `variables`.
  std::vector<sparql::ExprPtr> filters;
  /// Rows that are equal on `variables` are wanted only once.
  bool distinct = false;
  /// Any this many rows will do; distinct ones, if `distinct`. Never set together with keys or filters.
  std::optional<uint64_t> limit;
  /// Rows that are equal on `variables` are best sent once, with a count.
  bool counts = false;
  /// Of the rows that pass the filters, only the first so many in this order are wanted. Never set together with keys.
  struct First {
    sparql::OrderKey key;
    uint64_t rows = 0;
  };
  std::optional<First> first;
  /// The planner's estimate of the rows, without keys.
  double expected_rows = 0;
};

/// How many triples match a pattern. Only the claim that there are none, and `values`, must be true; the rest steers
/// cost.
struct Estimate {
  double rows = 0;
  /// Distinct values among those triples, or 0 where unknown.
  double subjects = 0, objects = 0;
  /// The count stopped at `rows`; there may be any number more.
  bool at_least = false;
  /// May be null.
  std::shared_ptr<const PatternValues> values;
};

/// A request, and where its rows go.
struct Order {
  Request request;
  Sink* sink = nullptr;
};

/// What plans must know of a kind of source. The defaults describe data in memory.
struct Traits {
  /// The time to fetch a row, as a multiple of reading it from memory.
  double row_cost = 1;
  /// What a request costs beyond its rows, in rows. It is about the same for most kinds.
  double request_rows = 150;
  /// A blank node has one label in all replies, and can be sent back as a key.
  bool keeps_blank_labels = true;
  /// A probe takes a round trip and real work, so what it finds is worth remembering.
  bool has_dear_probes = false;
  /// It is a SPARQL endpoint, or wraps one.
  bool is_endpoint = false;

  bool is_remote() const { return row_cost > 1; }
};

struct Profile;

/// One member of the federation. All queries of a mediator share it, so every method is safe from many threads.
/// Making one contacts nothing and loads no data. Its tasks never block a worker, and fail with `failure()`.
class Source {
 public:
  /// `address` is shown to users, so it holds no credentials.
  Source(SourceConfig config, std::string address) : config_(std::move(config)), address_(std::move(address)) {}
  virtual ~Source() = default;

  const SourceConfig& config() const { return config_; }
  const std::string& name() const { return config_.name; }
  const std::string& address() const { return address_; }

  /// Loads or contacts the source, and throws if it cannot be used.
  virtual async::Task<> check(Caller caller) = 0;
  /// An estimate for each pattern, in at most about one round trip.
  virtual async::Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) = 0;
  /// Whether `fetch` gives exactly SPARQL's solutions for this pattern over this source's data alone. Asked after a
  /// `probe`. If it refuses a Bgp, the planner offers smaller ones. By default it takes one triple pattern.
  virtual bool evaluates(const sparql::PatternPtr& pattern) const { return single_triple(*pattern) != nullptr; }
  /// Pushes the solutions in batches of about `batch_rows`, none of them empty, and returns when all are pushed.
  virtual async::Task<> fetch(const Request& request, Sink& sink, Caller caller) = 0;
  /// Fetches all at once. A source whose round trips are dear puts several in one.
  virtual async::Task<> fetch_all(std::span<const Order> orders, Caller caller);
  /// What `fetch` would send, for `weft explain`. Where it would send keys, `request.keys` has columns and no rows.
  virtual std::string describe(const Request& request) const = 0;

  /// Offered before any use. If it returns true, the source shows its triples as the view does from then on.
  virtual bool adopt(const std::shared_ptr<const view::View>& /*view*/) { return false; }

  virtual Traits traits() const { return {}; }
  /// Sets of variables on which no two solutions agree. Asked after a probe. It may leave any out.
  virtual std::vector<sparql::VariableSet> keys_of(const sparql::Bgp& /*pattern*/) const { return {}; }
  /// The source that this one translates or limits, if any. One request to this may be several to that.
  virtual Source* wrapped() const { return nullptr; }
  /// What an endpoint has shown itself to be; null before that. A wrapper gives that of its source.
  virtual const Profile* engine() const { return wrapped() != nullptr ? wrapped()->engine() : nullptr; }
  /// Tells an endpoint which engine it is, unless it knows.
  virtual void recall_engine(std::string_view name) {
    if (wrapped() != nullptr) wrapped()->recall_engine(name);
  }

  /// The error "source 'NAME' (ADDRESS) " followed by `cause_and_remedy`.
  SourceError failure(std::string_view cause_and_remedy) const;

 private:
  SourceConfig config_;
  std::string address_;
};

}  // namespace weft::federation
