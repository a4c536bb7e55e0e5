#include "federation/endpoint/whole_answer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "async/signal.h"
#include "federation/sinks.h"
#include "sparql/repeatable.h"
#include "sparql/traversal.h"

namespace weft::federation {
namespace {

using async::Task;
using Kind = Fault::Kind;

// With the last attempt, a silent source then costs at most four times `request_timeout`.
constexpr int kMostTimeouts = 3;

/// Ends an attempt whose reply holds numbers that must be asked for again.
class CutDoubles : public Fault {
 public:
  CutDoubles()
      : Fault(Kind::Lasting,
              "sends doubles with six digits, too late in a reply to ask for them again; run the query again") {}
};

bool reads_the_clock(const sparql::PatternPtr& pattern) {
  return any_expr(pattern, [](const sparql::Expr& expr) {
    return expr.as<sparql::Call>() != nullptr && expr.as<sparql::Call>()->function == sparql::Function::Now;
  });
}

/// The numbers that people choose as a row cap.
bool is_round(uint64_t rows) {
  if (rows < 100) return rows >= 10 && (rows % 10 == 0 || rows == 25);
  return rows % 50 == 0 || std::has_single_bit(rows) || std::has_single_bit(rows + 1) || (rows + 1) % 1000 == 0 ||
         rows % 1000 == 1;
}

}  // namespace

WholeAnswer::WholeAnswer(Endpoint& endpoint, Select select, Sink& sink, Caller caller)
    : endpoint_(endpoint),
      select_(std::move(select)),
      sink_(sink),
      caller_(std::move(caller)),
      delivered_(select_.variables),
      format_(endpoint.fastest_format(select_)),
      repaired_(endpoint.exact_doubles().expected(select_)) {}

Task<rdf::Batch> WholeAnswer::collect(Endpoint& endpoint, Select select, Caller caller) {
  constexpr uint64_t kSpareRows = 10'000;
  const uint64_t most_rows = select.limit.value_or(1) + kSpareRows;
  rdf::Batch rows;
  FunctionSink gather([&](rdf::Batch batch) -> Task<> {
    rows.append(std::move(batch));
    if (rows.rows <= most_rows) co_return;
    throw endpoint.source().failure(
        "sent far more rows than the request's LIMIT; check that its url is a SPARQL endpoint");
  });
  WholeAnswer answer(endpoint, std::move(select), gather, caller);
  co_await answer.fetch();
  co_return rows;
}

Task<WholeAnswer::Outcome> WholeAnswer::fetch(Divisible divisible) {
  if (caller_.replies == nullptr || !select_.pattern->deterministic) co_return co_await fetch_from_endpoint(divisible);
  SourceServer::Memory memory = endpoint_.server().memory_for(caller_);
  if (reads_the_clock(select_.pattern)) memory = {caller_.replies, std::chrono::milliseconds::max()};
  const std::string key = endpoint_.source().config().blank_scope + identity_of(select_);
  ReplyCache::Entry entry = co_await memory.cache->look_up(key, memory.tolerated_age, caller_.context);
  if (const std::shared_ptr<const rdf::Batch>& known = entry.rows()) {
    rdf::Batch rows = *known;
    rows.variables = select_.variables;
    if (rows.rows > 0) co_await sink_.push(std::move(rows));
    co_return Outcome::Delivered;
  }
  entry_.emplace(std::move(entry));
  const Outcome outcome = co_await fetch_from_endpoint(divisible);
  if (outcome == Outcome::Delivered) entry_->complete();
  entry_.reset();
  co_return outcome;
}

Task<WholeAnswer::Outcome> WholeAnswer::fetch_from_endpoint(Divisible divisible) {
  const auto may_divide = [&] { return divisible == Divisible::Yes && delivered_.size() == 0; };
  Endpoint::End end;
  try {
    end = co_await attempt_until_read(divisible);
  } catch (const Fault& fault) {
    const bool less_may_help =
        fault.kind() == Kind::TooLarge || (fault.kind() == Kind::TimedOut && timeouts <= kMostTimeouts);
    if (less_may_help && may_divide()) co_return Outcome::AskForLess;
    throw endpoint_.source().failure(fault.what());
  }

  std::optional<uint64_t> cap = end.announced_cap;
  try {
    if (!cap && !end.is_proven_whole) cap = co_await unannounced_cap(end);
  } catch (const SourceError&) {
    // The count is a little larger than the request itself, and may be what the endpoint refuses.
    if (!may_divide()) throw;
    co_return Outcome::AskForLess;
  }
  if (cap && may_divide()) co_return Outcome::AskForLess;
  if (cap) {
    co_await fetch_pages(*cap);
    require_same_rows();
  } else {
    co_await deliver(std::move(end.tail), Rest::None);
  }
  co_return Outcome::Delivered;
}

Task<Endpoint::End> WholeAnswer::attempt_until_read(Divisible divisible) {
  for (int attempts = 1;;) {
    try {
      held_ = {};
      const Select sent = cuts_doubles() ? ExactDoubles::with_repair_columns(select_, repaired_) : select_;
      Endpoint::End end = co_await endpoint_.attempt(sent, format_, *this, caller_);
      if (end.announced_cap) co_return end;
      repair(end.tail);
      held_.append(std::move(end.tail));
      end.tail = std::exchange(held_, {});
      co_return end;
    } catch (const CutDoubles&) {
      if (!restart()) throw;
      continue;
    } catch (const Fault& fault) {
      const bool only_format_changes =
          fault.kind() == Kind::Unreadable && format_ != Endpoint::Format::Json && endpoint_.profile().prefers_xml;
      if (!prepare_retry(fault, attempts, divisible) || !restart()) throw;
      if (only_format_changes) continue;
    }
    co_await async::sleep_until(caller_.context, after_back_off(attempts++));
  }
}

bool WholeAnswer::prepare_retry(const Fault& fault, int attempts, Divisible divisible) {
  if (fault.kind() == Kind::TimedOut)
    return fault.allows_retry(++timeouts) && (divisible == Divisible::No || delivered_.size() > 0);
  // XML cannot carry every character, and Virtuoso writes them all the same.
  if (fault.kind() == Kind::Unreadable)
    format_ = format_ == Endpoint::Format::Turtle ? Endpoint::Format::Usual : Endpoint::Format::Json;
  return fault.allows_retry(attempts);
}

bool WholeAnswer::restart() {
  if (delivered_.size() == 0) return true;
  return !delivered_passing_term_ && sparql::is_repeatable(select_.pattern) && delivered_.restart();
}

void WholeAnswer::require_same_rows() const {
  if (delivered_.has_caught_up() || select_.limit) return;
  throw endpoint_.source().failure("gave other rows when it was asked again; run the query again");
}

bool WholeAnswer::has_passing_term(const rdf::Batch& batch) const {
  return rdf::has_blank_node(batch) || (format_ == Endpoint::Format::Turtle && TurtleForm::alone_keeps(batch));
}

bool WholeAnswer::cuts_doubles() const {
  return endpoint_.profile().cuts_doubles && format_ != Endpoint::Format::Turtle;
}

void WholeAnswer::repair(rdf::Batch& batch) {
  if (!cuts_doubles()) return;
  ExactDoubles::repair(batch, repaired_);
  const sparql::VariableSet found = ExactDoubles::found_in(batch);
  if (repaired_.includes(found)) return;
  repaired_ |= found;
  endpoint_.exact_doubles().remember(select_, found);
  throw CutDoubles();
}

Task<> WholeAnswer::push(rdf::Batch batch) {
  repair(batch);
  if (endpoint_.profile().cuts_doubles && (held_.rows > 0 || has_passing_term(batch)))
    co_return held_.append(std::move(batch));
  co_await deliver(std::move(batch));
}

Task<> WholeAnswer::deliver(rdf::Batch batch, Rest rest) {
  delivered_.admit(batch);
  if (rest == Rest::None) require_same_rows();
  delivered_passing_term_ |= has_passing_term(batch);
  // Before the push, which may pause: tasks that wait for this reply may be what it would pause for.
  if (entry_) entry_->add(batch);
  if (entry_) rest == Rest::None ? entry_->complete() : entry_->release_waiters();
  if (batch.rows > 0) co_await sink_.push(std::move(batch));
}

Task<std::optional<uint64_t>> WholeAnswer::unannounced_cap(const Endpoint::End& end) {
  const uint64_t rows = end.rows;
  const std::optional<size_t>& stated = endpoint_.source().config().max_rows;
  const bool looks_cut = is_round(rows) || (rows >= 10 && static_cast<double>(rows) < select_.counted_rows);
  const bool is_suspect = (!endpoint_.has_sent_more_than(rows) && looks_cut) || rows == stated ||
                          (end.may_have_stopped && !select_.fills_limit);
  if (!is_suspect || rows == select_.limit) co_return std::nullopt;
  if (co_await total_rows() <= rows) co_return std::nullopt;
  co_return rows;
}

Task<uint64_t> WholeAnswer::total_rows() {
  if (total_rows_) co_return *total_rows_;
  Select count{
      .pattern = count_of(select_.as_pattern(), "#total"), .variables = {"#total"}, .limit = 1, .fills_limit = true};
  const rdf::Batch reply = co_await collect(endpoint_, std::move(count), caller_);
  const std::optional<int64_t> total = reply.rows == 1 ? whole_number(reply.columns[0][0]) : std::nullopt;
  if (!total || *total < 0) {
    throw endpoint_.source().failure(
        "may have cut its reply at a row cap, and gave no count to check it by; raise the endpoint's row cap");
  }
  total_rows_ = *total;
  co_return *total;
}

}  // namespace weft::federation
