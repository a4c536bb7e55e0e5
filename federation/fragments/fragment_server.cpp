#include "federation/fragments/fragment_server.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdio>

#include "federation/secrets.h"

namespace weft::federation::fragments {
namespace {

using async::Task;

constexpr size_t kMostPageBytes = size_t{64} << 20;
/// Those with graphs first, since they keep the controls apart from the data.
constexpr const char* kAccept =
    "application/trig, application/n-quads;q=0.9, text/turtle;q=0.5, application/n-triples;q=0.4, "
    "application/rdf+xml;q=0.2";

rdf::Syntax syntax_of(std::string_view media_type) {
  const auto names = [&](const char* word) { return media_type.find(word) != std::string_view::npos; };
  if (names("n-quads")) return rdf::Syntax::NQuads;
  if (names("rdf+xml")) return rdf::Syntax::RdfXml;
  if (names("trig") || names("turtle") || names("n-triples") || names("n3")) return rdf::Syntax::TriG;
  throw Error(fmt::format("sent '{}' in place of RDF; check that its url is that of a fragment", media_type));
}

Url resolved(const std::string& link, const Url& base) {
  const std::optional<Url> url = Url::parse(link, &base);
  if (!url) throw Error("links to an address that is not http or https");
  return *url;
}

/// The cache keeps rows, so the count and the link go into a last one.
rdf::Batch as_rows(const Page& page) {
  rdf::Batch last = rdf::Batch::with_variables(kQuadColumns);
  last.rows = 1;
  last.columns = {{rdf::Term::integer(page.count)}, {last.new_arena().string(page.next)}, {{}}, {{}}};
  rdf::Batch rows = page.quads;
  rows.append(std::move(last));
  return rows;
}

Page from_rows(const rdf::Batch& rows) {
  return {rows.slice(0, rows.rows - 1), rows.columns[0].back().small_integer(),
          std::string(rows.columns[1].back().text())};
}

Task<Page> receive(SourceServer::Opened& opened, Caller caller) {
  const rdf::Syntax syntax = syntax_of(opened.head.media_type());
  // The parsers read files, so the page goes into one that lives in memory.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(memfd_create("page", MFD_CLOEXEC), "w"),
                                                             std::fclose);
  while (true) {
    const std::string bytes = co_await opened.reply->read(caller.context);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0) {
      throw Error("sent a page for which there is no room: " + std::generic_category().message(errno));
    }
    if (bytes.empty()) break;
    caller.traffic->bytes += bytes.size();
  }
  Page page = read_page(fmt::format("/dev/fd/{}", fileno(file.get())), syntax, opened.url.text());
  if (rdf::has_blank_node(page.quads)) {
    throw Error("sent blank nodes, which no further request could name; have the server replace them by genid IRIs");
  }
  if (!page.next.empty()) page.next = resolved(page.next, opened.url).text();
  if (page.form) page.form->address = resolved(page.form->address, opened.url).text();
  co_return page;
}

}  // namespace

FragmentServer::FragmentServer(const Source& source, Url home, Network& network, size_t parallel_requests)
    : source_(source),
      server_(
          source.config(), std::move(home), network, [](const Url&) { return true; }, parallel_requests) {}

Task<SearchForm> FragmentServer::form(Caller caller) {
  const async::Semaphore::Permit alone = co_await finding_form_.acquire(caller.context);
  if (!form_) form_ = (co_await download(server_.home().text(), caller)).form;
  if (!form_) throw source_.failure("has no form to search by subject, predicate and object; check its url");
  co_return *form_;
}

Task<Page> FragmentServer::page(std::string address, Caller caller) {
  const SourceServer::Memory memory = server_.memory_for(caller);
  if (memory.cache == nullptr) co_return co_await download(address, caller);
  ReplyCache::Entry entry =
      co_await memory.cache->look_up(source_.config().blank_scope + address, memory.tolerated_age, caller.context);
  if (entry.rows()) co_return from_rows(*entry.rows());
  Page fetched = co_await download(address, caller);
  entry.add(as_rows(fetched));
  entry.complete();
  co_return fetched;
}

Task<Page> FragmentServer::download(std::string address, Caller caller) {
  try {
    const Url target = resolved(address, server_.home());
    for (int attempts = 1;; ++attempts) {
      try {
        co_return co_await attempt(target, caller);
      } catch (const Fault& fault) {
        if (!fault.allows_retry(attempts)) throw;
      }
      co_await async::sleep_until(caller.context, after_back_off(attempts));
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw source_.failure(without_secrets(error.what(), source_.config()));
  }
}

Task<Page> FragmentServer::attempt(const Url& target, Caller caller) {
  try {
    const SourceServer::Question question{.target = target, .accept = kAccept, .size_limit = kMostPageBytes};
    SourceServer::Opened opened = co_await server_.open(question, caller);
    co_await server_.require_success(opened, caller);
    Page page = co_await receive(opened, caller);
    server_.answered();
    co_return page;
  } catch (const HttpFailure& failure) {
    throw server_.failed(failure, *caller.settings);
  }
}

}  // namespace weft::federation::fragments
