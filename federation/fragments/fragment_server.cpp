#include "federation/fragments/fragment_server.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdio>

#include "federation/http/source_request.h"
#include "federation/secrets.h"

namespace weft::federation::fragments {
namespace {

using async::Task;

constexpr int kMostAttempts = 4;
constexpr int kMostRedirects = 5;
constexpr std::chrono::milliseconds kFirstPause{100};
constexpr size_t kMostPageBytes = size_t{64} << 20;
/// Those with graphs first, since they keep the controls apart from the data.
constexpr const char* kAccept =
    "Accept: application/trig, application/n-quads;q=0.9, text/turtle;q=0.5, application/n-triples;q=0.4, "
    "application/rdf+xml;q=0.2";

rdf::Syntax syntax_of(std::string_view media_type) {
  const auto names = [&](const char* word) { return media_type.find(word) != std::string_view::npos; };
  if (names("n-quads")) return rdf::Syntax::NQuads;
  if (names("rdf+xml")) return rdf::Syntax::RdfXml;
  if (names("trig") || names("turtle") || names("n-triples") || names("n3")) return rdf::Syntax::TriG;
  throw Error(fmt::format("sent '{}' in place of RDF; check that its url is that of a fragment",
                          media_type.substr(0, media_type.find(';'))));
}

std::string resolved(const std::string& link, const Url& base) {
  const std::optional<Url> url = Url::parse(link, &base);
  if (!url) throw Error("links to an address that is not http or https");
  return url->text();
}

/// The cache keeps rows, so the count and the link go into a last one.
rdf::Batch as_rows(const Page& page) {
  rdf::Batch last = rdf::Batch::with_variables(kPositions);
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

}  // namespace

/// One of: the page, where it has moved to, or a failure that may pass.
struct FragmentServer::Attempt {
  std::optional<Page> page;
  std::string location, failure;
};

FragmentServer::FragmentServer(const Source& source, Url home, Network& network, size_t parallel_requests)
    : source_(source),
      home_(std::move(home)),
      network_(network),
      parallel_requests_(parallel_requests),
      throttle_(
          std::make_shared<Throttle>(this->parallel_requests(), source.config().requests_per_second.value_or(0))) {}

Task<SearchForm> FragmentServer::form(Caller caller) {
  const async::Semaphore::Permit alone = co_await finding_form_.acquire(caller.context);
  if (!form_) form_ = (co_await download(home_.text(), caller)).form;
  if (!form_) throw source_.failure("has no form to search by subject, predicate and object; check its url");
  co_return *form_;
}

Task<Page> FragmentServer::page(std::string address, Caller caller) {
  const std::chrono::milliseconds age = source_.config().tolerated_age;
  ReplyCache* cache = age.count() > 0 && network_.replies.has_room() ? &network_.replies : caller.replies;
  if (cache == nullptr) co_return co_await download(address, caller);
  const std::chrono::milliseconds tolerated = cache == caller.replies ? std::chrono::milliseconds::max() : age;
  ReplyCache::Entry entry = co_await cache->look_up(source_.config().blank_scope + address, tolerated, caller.context);
  if (entry.rows()) co_return from_rows(*entry.rows());
  Page fetched = co_await download(address, caller);
  entry.add(as_rows(fetched));
  entry.complete();
  co_return fetched;
}

Task<Page> FragmentServer::download(std::string address, Caller caller) {
  try {
    Url target = Url::parse(resolved(address, home_)).value();
    for (int failures = 0, redirects = 0; redirects <= kMostRedirects;) {
      Attempt outcome = co_await attempt(target, caller);
      if (outcome.page) co_return std::move(*outcome.page);
      if (outcome.failure.empty()) {
        target = Url::parse(resolved(outcome.location, target)).value();
        ++redirects;
        continue;
      }
      if (++failures == kMostAttempts) throw Error(outcome.failure);
      co_await async::sleep_until(caller.context, async::Clock::now() + kFirstPause * (1 << (failures - 1)));
    }
    throw Error("redirects without end; check its url");
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw source_.failure(without_secrets(error.what(), source_.config()));
  }
}

Task<FragmentServer::Attempt> FragmentServer::attempt(const Url& target, Caller caller) {
  HttpRequest request = source_request(source_.config(), home_, target, *caller.settings);
  request.headers.emplace_back(kAccept);
  request.size_limit = std::min(request.size_limit, kMostPageBytes);
  Attempt outcome;
  try {
    request.permits =
        co_await await_turn(network_.client, *throttle_, parallel_requests_, target, *caller.settings, caller.context);
    ++caller.traffic->requests;
    const std::unique_ptr<HttpReply> reply = network_.client.send(std::move(request));
    const HttpHead head = co_await reply->head(caller.context);
    if (head.retry_after) throttle_->pause_until(async::Clock::now() + *head.retry_after);
    if (head.status == 200) {
      outcome.page = co_await receive(*reply, head, target, caller);
    } else if (head.status / 100 == 3) {
      outcome.location = head.field("location");
    } else {
      outcome.failure = explain_status(head.status);
      if (!may_pass(head.status)) throw Error(outcome.failure);
    }
  } catch (const HttpFailure& failure) {
    outcome.failure = explain(failure, *caller.settings);
    if (!may_pass(failure)) throw Error(outcome.failure);
  }
  co_return outcome;
}

Task<Page> FragmentServer::receive(HttpReply& reply, const HttpHead& head, const Url& target, Caller caller) {
  const rdf::Syntax syntax = syntax_of(head.field("content-type"));
  // The parsers read files, so the page goes into one that lives in memory.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(memfd_create("page", MFD_CLOEXEC), "w"),
                                                             std::fclose);
  while (true) {
    const std::string bytes = co_await reply.read(caller.context);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0) {
      throw Error("sent a page for which there is no room: " + std::generic_category().message(errno));
    }
    if (bytes.empty()) break;
    caller.traffic->bytes += bytes.size();
  }
  Page page = read_page(fmt::format("/dev/fd/{}", fileno(file.get())), syntax, target.text());
  if (rdf::has_blank_node(page.quads)) {
    throw Error("sent blank nodes, which no further request could name; have the server replace them by genid IRIs");
  }
  if (!page.next.empty()) page.next = resolved(page.next, target);
  if (page.form) page.form->address = resolved(page.form->address, target);
  co_return page;
}

}  // namespace weft::federation::fragments
