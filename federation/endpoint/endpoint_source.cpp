#include "federation/endpoint/endpoint_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "federation/endpoint/fan.h"
#include "federation/endpoint/narrowing.h"
#include "federation/endpoint/probe.h"
#include "federation/endpoint/pushdown.h"
#include "federation/endpoint/request_form.h"
#include "federation/endpoint/shared_request.h"
#include "federation/http/source_request.h"
#include "federation/suggestion.h"

namespace weft::federation {
namespace {

using async::Task;
using Outcome = WholeAnswer::Outcome;

constexpr size_t kMostBranches = 24;

class EndpointSource final : public Source, public RangeProber {
 public:
  EndpointSource(SourceConfig config, const Url& url, const Settings& settings, Network& network,
                 RedirectPolicy may_follow)
      : Source(std::move(config), url.shown()),
        endpoint_(*this, url, network, std::move(may_follow),
                  this->config().parallel_requests.value_or(settings.parallel_requests)) {}

  Task<> check(Caller caller) override {
    Select nothing{.pattern = sparql::make_pattern(sparql::Bgp{})};
    co_await WholeAnswer::collect(endpoint_, std::move(nothing), caller);
  }

  Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override {
    Probe probe{std::move(patterns)};
    Findings found = co_await probe_with_ranges(std::move(probe), caller);
    co_return std::move(found.estimates);
  }

  Task<Findings> probe_with_ranges(Probe probe, Caller caller) override {
    return probe_endpoint(endpoint_, std::move(probe), std::move(caller));
  }

  bool evaluates(const sparql::PatternPtr& pattern) const override {
    // Until the engine is known, it may be the least standard one.
    const Profile& profile = engine() != nullptr ? *engine() : virtuoso_profile();
    return (!config().union_default_graph || pattern->as<sparql::Bgp>() != nullptr) &&
           engine_evaluates(profile, pattern);
  }

  Task<> fetch(const Request& request, Sink& sink, Caller caller) override {
    const Order order{request, &sink};
    co_await fetch_all(std::span(&order, 1), caller);
  }

  Task<> fetch_all(std::span<const Order> orders, Caller caller) override {
    if (endpoint_.known_profile() == nullptr) {
      const Probe nothing;
      co_await probe_endpoint(endpoint_, nothing, caller);
    }
    std::deque<RequestForm> forms;
    std::vector<std::vector<Part>> requests(1);
    std::vector<const Order*> narrowed;
    const Fans fans(orders, endpoint_.profile());
    for (const Order& order : fans.orders()) {
      if (may_be_narrowed(order.request, endpoint_.profile())) {
        narrowed.push_back(&order);
        continue;
      }
      const RequestForm& form = forms.emplace_back(order.request, endpoint_.profile(), config());
      const size_t keys = form.keys() != nullptr ? form.keys()->rows : 1;
      if (keys == 0) continue;
      const bool shares = keys <= endpoint_.block_keys() && !order.request.limit && !form.is_large() &&
                          order.request.pattern->as<sparql::Bgp>() != nullptr;
      if (shares && requests.front().size() == kMostBranches) requests.push_back(std::exchange(requests.front(), {}));
      (shares ? requests.front() : requests.emplace_back()).push_back({&form, order.sink});
    }
    const size_t tasks = requests.size() + narrowed.size();
    co_await async::for_each(caller.context, tasks, tasks, [&](size_t index, async::Context lane) {
      return index < requests.size() ? fetch_parts(requests[index], caller.in(lane))
                                     : fetch_narrowed(*narrowed[index - requests.size()], caller.in(lane));
    });
  }

  std::string describe(const Request& request) const override {
    const RequestForm form(request, endpoint_.profile(), config());
    return to_text(form.select(form.keys())).query;
  }

  Traits traits() const override {
    return {.row_cost = 200, .keeps_blank_labels = false, .has_dear_probes = true, .is_endpoint = true};
  }

  const Profile* engine() const override { return endpoint_.known_profile(); }

  void recall_engine(std::string_view name) override {
    if (const Profile* profile = profile_named(name)) endpoint_.identify(*profile);
  }

 private:
  struct Part {
    const RequestForm* form;
    Sink* sink;
  };

  Task<> fetch_parts(std::span<const Part> parts, Caller caller) {
    if (parts.size() > 1) {
      std::deque<RequestForm::Checker> checkers;
      std::vector<Branch> branches;
      for (const Part& part : parts) {
        checkers.emplace_back(*this, *part.form, part.form->keys(), *part.sink);
        branches.push_back({part.form->select(part.form->keys()), &checkers.back()});
      }
      if (co_await fetch_together(endpoint_, branches, caller) == Outcome::Delivered) co_return;
    }
    co_await async::for_each(caller.context, parts.size(), parts.size(), [&](size_t index, async::Context lane) {
      return parts[index].form->keys() != nullptr ? fetch_blocks(parts[index], caller.in(lane))
                                                  : fetch_without_keys(parts[index], caller.in(lane));
    });
  }

  Task<> fetch_narrowed(const Order& order, Caller caller) {
    const std::vector<RequestForm::Narrowing> parts = co_await narrowings_of(endpoint_, order.request, caller);
    co_await async::for_each(caller.context, parts.size(), parts.size(), [&](size_t i, async::Context lane) -> Task<> {
      const RequestForm form(order.request, endpoint_.profile(), config(), parts[i]);
      const Part part{&form, order.sink};
      co_await fetch_without_keys(part, caller.in(lane));
    });
  }

  Task<> fetch_without_keys(Part part, Caller caller) {
    RequestForm::Checker checker(*this, *part.form, nullptr, *part.sink);
    for (Select select = part.form->select(nullptr);; *select.limit *= 8) {
      WholeAnswer answer(endpoint_, select, checker, caller);
      co_await answer.fetch();
      if (!select.limit || !checker.falls_short(*select.limit)) co_return;
    }
  }

  /// Each lane cuts its next block when it is ready for it, so that a block size learnt on the way is used at once.
  Task<> fetch_blocks(Part part, Caller caller) {
    const rdf::Batch& keys = *part.form->keys();
    const size_t lanes =
        std::min(std::max<size_t>(endpoint_.parallel_requests(), 1), (keys.rows - 1) / endpoint_.block_keys() + 1);
    std::atomic<size_t> next_key = 0;
    co_await async::for_each(caller.context, lanes, lanes, [&](size_t, async::Context lane) -> Task<> {
      while (true) {
        const size_t size = endpoint_.block_keys();
        const size_t first = next_key.fetch_add(size);
        if (first >= keys.rows) co_return;
        co_await fetch_block(part, keys.slice(first, size), 0, caller.in(lane));
      }
    });
  }

  Task<> fetch_block(Part part, rdf::Batch block, int timeouts, Caller caller) {
    RequestForm::Checker checker(*this, *part.form, &block, *part.sink);
    WholeAnswer answer(endpoint_, part.form->select(&block), checker, caller);
    answer.timeouts = timeouts;
    const auto divisible = block.rows > 1 ? WholeAnswer::Divisible::Yes : WholeAnswer::Divisible::No;
    if (co_await answer.fetch(divisible) == Outcome::Delivered) co_return;

    // Few time-outs are allowed, so each cuts deeper than a refusal does.
    const size_t smaller = (block.rows - 1) / (answer.timeouts > timeouts ? 8 : 2) + 1;
    constexpr size_t kSmallestRememberedBlock = 16;  // Below this, a few heavy keys are to blame, not the block.
    endpoint_.limit_block_keys(std::max(smaller, kSmallestRememberedBlock));
    for (size_t first = 0; first < block.rows; first += smaller) {
      co_await fetch_block(part, block.slice(first, smaller), first == 0 ? answer.timeouts : 0, caller);
    }
  }

  Endpoint endpoint_;
};

void check_engine(const SourceConfig& config) {
  if (config.engine.empty() || profile_named(config.engine) != nullptr) return;
  std::vector<std::string_view> names;
  for (const Profile& profile : profiles()) names.push_back(profile.name);
  throw InputError(fmt::format("{}: {}", config.declared_at, unknown_name("engine", config.engine, names)));
}

}  // namespace

std::unique_ptr<Source> make_endpoint_source(SourceConfig config, const Settings& settings, Network& network,
                                             RedirectPolicy may_follow) {
  const Url url = checked_address(config);
  check_engine(config);
  return std::make_unique<EndpointSource>(std::move(config), url, settings, network, std::move(may_follow));
}

}  // namespace weft::federation
