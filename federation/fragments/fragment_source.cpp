#include "federation/fragments/fragment_source.h"

#include <fmt/core.h>

#include <unordered_set>

#include "federation/distinct_sink.h"
#include "federation/fragments/fragment_server.h"
#include "federation/fragments/selection.h"
#include "federation/http/source_request.h"
#include "federation/sinks.h"
#include "rdf/row_set.h"
#include "sparql/printer.h"

namespace weft::federation {
namespace fragments {
namespace {

using async::Task;

/// A server may filter each page after it has cut it, but not this often in a row.
constexpr size_t kMostEmptyPages = 1000;

const sparql::TriplePattern& triple_of(const Request& request) {
  return request.pattern->as<sparql::Bgp>()->triples.front();
}

class FragmentSource final : public Source {
 public:
  FragmentSource(SourceConfig config, const Url& url, const Settings& settings, Network& network)
      : Source(std::move(config), url.shown()),
        server_(*this, url, network, this->config().parallel_requests.value_or(settings.parallel_requests)) {}

  Task<> check(Caller caller) override {
    const SearchForm form = co_await server_.form(caller);
    co_await server_.download(form.address, caller);
  }

  Task<std::vector<Estimate>> probe(std::vector<sparql::TriplePattern> patterns, Caller caller) override {
    const SearchForm form = co_await server_.form(caller);
    std::vector<Estimate> estimates(patterns.size());
    const async::IndexedTask count = [&](size_t i, async::Context lane) -> Task<> {
      const Selection selection(patterns[i], form, config());
      const Size size = co_await measure(selection, caller.in(lane));
      estimates[i].rows = size.rows;
    };
    co_await async::for_each(caller.context, patterns.size(), server_.parallel_requests(), count);
    co_return estimates;
  }

  Task<> fetch(const Request& request, Sink& sink, Caller caller) override {
    const SearchForm form = co_await server_.form(caller);
    const Selection selection(triple_of(request), form, config());
    std::vector<std::string> fragments = selection.whole();
    std::optional<rdf::RowSet> keys;
    if (request.keys) {
      keys.emplace(request.keys->variables).insert(*request.keys);
      std::vector<std::string> keyed =
          takes_blocks() ? selection.for_blocks(*request.keys) : selection.for_each_key(*request.keys);
      const Size size = co_await measure(selection, caller);
      // The first page of the whole is here already.
      if (static_cast<double>(keyed.size()) + 1 < size.pages || caller.settings->join != JoinMethod::Auto)
        fragments = std::move(keyed);
    }
    // A triple may be on two pages, or in two graphs.
    DistinctSink distinct(request, sink, caller);
    FunctionSink matches([&](rdf::Batch quads) {
      rdf::Batch rows = selection.solutions(std::move(quads));
      if (keys) rows.keep_rows(keys->select_present(rows));
      return distinct.push(std::move(rows));
    });
    const async::IndexedTask read = [&](size_t i, async::Context lane) {
      return read_pages(fragments[i], matches, caller.in(lane));
    };
    co_await async::for_each(caller.context, fragments.size(), server_.parallel_requests(), read);
    co_await distinct.finish();
  }

  std::string describe(const Request& request) const override {
    const char* keys = !request.keys ? "" : takes_blocks() ? ", for each block of keys" : ", for each key";
    return fmt::format("the pages of {}{}", sparql::to_sparql(request.pattern), keys);
  }

  Traits traits() const override { return {.row_cost = 1000, .has_dear_probes = true}; }

 private:
  struct Size {
    double rows = 0, pages = 0;
  };

  bool takes_blocks() const { return config().type == "brtpf"; }

  /// A count is only an estimate, even one of 0, so only a last page without a match shows that there is none.
  Task<Size> measure(const Selection& selection, Caller caller) {
    Size size;
    const std::vector<std::string> fragments = selection.whole();
    for (const std::string& address : fragments) {
      const Page first = co_await server_.page(address, caller);
      const auto on_page = static_cast<double>(std::max<size_t>(first.quads.rows, 1));
      const double count = std::max(static_cast<double>(first.count), on_page + 1);
      size.rows += first.next.empty() ? static_cast<double>(selection.solutions(first.quads).rows) : count;
      size.pages += first.next.empty() ? 1 : count / on_page;
    }
    co_return size;
  }

  Task<> read_pages(std::string address, Sink& sink, Caller caller) {
    std::unordered_set<std::string> visited;
    for (size_t empty_pages = 0; !address.empty();) {
      if (!visited.insert(address).second || empty_pages > kMostEmptyPages) {
        throw failure("links its pages without end; see its log");
      }
      Page page = co_await server_.page(address, caller);
      address = std::move(page.next);
      empty_pages = page.quads.rows == 0 ? empty_pages + 1 : 0;
      co_await sink.push(std::move(page.quads));
    }
  }

  FragmentServer server_;
};

}  // namespace
}  // namespace fragments

std::unique_ptr<Source> make_fragment_source(SourceConfig config, const Settings& settings, Network& network) {
  const Url url = checked_address(config);
  return std::make_unique<fragments::FragmentSource>(std::move(config), url, settings, network);
}

}  // namespace weft::federation
