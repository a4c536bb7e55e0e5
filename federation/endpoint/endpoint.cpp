#include "federation/endpoint/endpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim_all.hpp>

#include "federation/endpoint/iri_table_reader.h"
#include "federation/http/source_request.h"
#include "federation/secrets.h"
#include "rdf/results/reader.h"

namespace weft::federation {
namespace {

using async::Task;
using Kind = Fault::Kind;

constexpr int kMostRedirects = 5;
constexpr size_t kQuotedBytes = 300;
constexpr size_t kParsedBytes = size_t{64} << 10;

constexpr std::string_view kGaveUp = "it gave up on the query, so narrow the query or raise the endpoint's time limit";

/// As Blazegraph, QLever and Fuseki do.
bool speaks_of_time_out(std::string_view text) {
  return std::ranges::any_of(std::array{"TimeoutException", "timed out", "due to timeout"},
                             [&](const char* words) { return text.find(words) != std::string_view::npos; });
}

Fault fault_of_status(long status, const std::string& body) {
  const auto says = [&](std::string_view text) { return body.find(text) != std::string::npos; };
  const auto fault = [&](Kind kind, std::string_view remedy) {
    const std::string words =
        boost::trim_all_copy(boost::replace_all_copy(body.substr(0, body.find("SPARQL query:")), "\n", " "));
    const bool is_readable = !words.empty() && !words.starts_with('<');
    return Fault(kind, fmt::format("answered with status {}{}; {}", status,
                                   is_readable ? fmt::format(" ({})", words.substr(0, kQuotedBytes)) : "", remedy));
  };
  if (status == 401 || status == 403) return fault(Kind::Lasting, "check its 'user' and 'password', or its 'headers'");
  if (status == 404) return fault(Kind::Lasting, "check its url");
  if (status == 413 || status == 414 || status == 431 || says("Too many arguments") || says("SQ200")) {
    return fault(Kind::TooLarge, "the request is too large for it, so shorten the query");
  }
  if (status == 408 || status == 504 || speaks_of_time_out(body)) return fault(Kind::TimedOut, kGaveUp);
  if (status == 429 || status == 503) {
    return fault(Kind::Throttled, "it is busy, so try later, or lower its 'requests_per_second'");
  }
  if (status >= 500) return fault(Kind::Passing, "see its log");
  return fault(Kind::Lasting, "`weft explain` shows the request that it refused");
}

std::string accept_header(Endpoint::Format format, const Profile& profile) {
  if (format == Endpoint::Format::IriTable) return "Accept: text/tab-separated-values";
  return format == Endpoint::Format::Fastest && profile.prefers_xml
             ? "Accept: application/sparql-results+xml, application/sparql-results+json;q=0.5"
             : "Accept: application/sparql-results+json, application/sparql-results+xml;q=0.5";
}

using MakeReader = std::unique_ptr<rdf::ResultReader> (*)(std::vector<rdf::Variable>, std::string);

MakeReader reader_for(std::string_view media_type, const Select& select) {
  const auto names = [&](std::string_view word) { return media_type.find(word) != std::string_view::npos; };
  if (names("json")) return rdf::make_json_reader;
  if (names("xml") && !names("html")) return rdf::make_xml_reader;
  if (names("tab-separated") && select.only_iris) return make_iri_table_reader;
  throw Fault(Kind::Lasting,
              fmt::format("sent '{}' in place of SPARQL results; check that its url is the endpoint, and "
                          "not a web page or a login",
                          media_type.substr(0, media_type.find(';'))));
}

/// Feeds the first of the bytes.
void feed(rdf::ResultReader& reader, std::string_view bytes) {
  try {
    reader.feed(bytes.substr(0, kParsedBytes));
  } catch (const rdf::MalformedResults&) {
    if (!speaks_of_time_out(bytes)) throw;
    throw Fault(Kind::TimedOut, fmt::format("broke off its reply with a time-out; {}", kGaveUp));
  }
}

bool has_xml_literal(const rdf::Batch& batch) {
  const auto is_xml = [](rdf::Term term) {
    return term.type() == rdf::TermType::OtherLiteral && term.datatype().ends_with("#XMLLiteral");
  };
  return std::ranges::any_of(batch.columns,
                             [&](const rdf::Column& column) { return std::ranges::any_of(column, is_xml); });
}

void spell_booleans(rdf::Batch& batch) {
  for (rdf::Column& column : batch.columns) {
    for (rdf::Term& term : column) {
      if (term.type() != rdf::TermType::Boolean) continue;
      if (term.text() == "1" || term.text() == "0") term = rdf::Term::boolean(term.text() == "1");
    }
  }
}

}  // namespace

Endpoint::Endpoint(const Source& source, Url url, Network& network, RedirectPolicy may_follow, size_t parallel_requests)
    : source_(source),
      url_(std::move(url)),
      client_(network.client),
      kept_replies_(source.config().tolerated_age.count() > 0 && network.replies.has_room() ? &network.replies
                                                                                            : nullptr),
      may_follow_(std::move(may_follow)),
      parallel_requests_(parallel_requests),
      throttle_(std::make_shared<Throttle>(std::max<size_t>(parallel_requests, 1),
                                           source.config().requests_per_second.value_or(0))),
      profile_(profile_named(source.config().engine)) {}

const Profile& Endpoint::profile() const { return profile_ != nullptr ? *profile_ : generic_profile(); }

void Endpoint::identify(const Profile& profile) {
  const Profile* unknown = nullptr;
  profile_.compare_exchange_strong(unknown, &profile);
}

void Endpoint::limit_block_keys(size_t keys) { block_keys_ = std::clamp<size_t>(keys, 1, block_keys_); }

bool Endpoint::has_sent_more_than(uint64_t rows) {
  if (rows < longest_reply_) return true;
  longest_reply_ = rows;
  return false;
}

// Each request is retried on its own, so without this many of them could wait their turn for one dead source.
bool Endpoint::has_been_silent_too_long(std::chrono::milliseconds request_timeout) {
  const async::Clock::time_point now = async::Clock::now();
  const bool is_first =
      now - silent_since_.load() > 6 * request_timeout || silent_since_.load() == async::Clock::time_point();
  if (is_first) silent_since_ = now - request_timeout;
  return now - silent_since_.load() > 3.5 * request_timeout;
}

Task<Endpoint::End> Endpoint::attempt(const Select& select, Format format, Sink& sink, Caller caller) {
  const SelectText text = to_text(select);
  try {
    Opened opened = co_await open(text.query, format, caller);
    if (const Profile* engine = profile_of_server(opened.head.field("server"))) identify(*engine);
    if (opened.head.status != 200) co_await refuse(opened, caller);
    if (opened.head.field("x-sql-state") == "S1TAT") {
      throw Fault(Kind::TimedOut,
                  "ran out of time and sent only part of the answer; narrow the query, or raise the "
                  "endpoint's time limit");
    }
    const auto cap = whole_number(rdf::Term::string(opened.head.field("x-sparql-maxrows")));
    if (cap && static_cast<uint64_t>(*cap) < select.limit.value_or(UINT64_MAX)) {
      End cut{.announced_cap = *cap};
      co_return cut;
    }
    End end = co_await read_rows(opened, select, text, sink, caller);
    silent_since_ = async::Clock::time_point();
    co_return end;
  } catch (const HttpFailure& failure) {
    const bool may_wake =
        failure.kind() == HttpFailure::Kind::Silent && !has_been_silent_too_long(caller.settings->request_timeout);
    const Kind kind = may_wake ? Kind::TimedOut : may_pass(failure) ? Kind::Passing : Kind::Lasting;
    throw Fault(kind, explain(failure, *caller.settings));
  } catch (const rdf::MalformedResults& error) {
    throw Fault(Kind::Unreadable, fmt::format("sent a reply that is cut or malformed: {}; it may have run out of time, "
                                              "so narrow the query or see its log",
                                              without_secrets(error.what(), source_.config())));
  }
}

Task<Endpoint::Opened> Endpoint::open(const std::string& query, Format format, Caller caller) {
  Url target = url_;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    HttpRequest request = co_await prepare(target, query, format, caller);
    const bool posted = request.body.has_value();
    ++caller.traffic->requests;
    Opened opened{.reply = client_.send(std::move(request))};
    opened.head = co_await opened.reply->head(caller.context);
    if (posted && (opened.head.status == 405 || opened.head.status == 501)) {
      takes_only_get_ = true;
      continue;
    }
    if (opened.head.status / 100 != 3) co_return opened;
    std::optional<Url> next = Url::parse(std::string(opened.head.field("location")), &target);
    if (!next || !may_follow_(*next)) {
      throw Fault(Kind::Lasting, fmt::format("redirects to {}, which is not allowed; see 'allow_services'",
                                             next ? next->shown() : "an address that is not http or https"));
    }
    if (!posted) next->query = target.query;
    target = std::move(*next);
  }
  throw Fault(Kind::Lasting, "redirects without end; check its url");
}

Task<HttpRequest> Endpoint::prepare(const Url& target, const std::string& query, Format format, Caller caller) {
  HttpRequest request = source_request(source_.config(), url_, target, *caller.settings);
  // A form, because Virtuoso cuts a long GET without a word, and hangs on a query that is posted as it is.
  const std::string form = "query=" + form_encoded(query);
  if (takes_only_get_) {
    request.url += (target.query.empty() ? "?" : "&") + form;
  } else {
    request.body = form;
  }
  request.headers.push_back(accept_header(format, profile()));
  request.permits =
      co_await await_turn(client_, *throttle_, parallel_requests_, target, *caller.settings, caller.context);
  co_return request;
}

Task<> Endpoint::refuse(Opened& opened, Caller caller) {
  if (opened.head.retry_after) throttle_->pause_until(async::Clock::now() + *opened.head.retry_after);
  std::string body = co_await read_body(*opened.reply, caller.context, kParsedBytes);
  body.resize(std::min(body.size(), kParsedBytes));
  const Fault fault = fault_of_status(opened.head.status, without_secrets(body, source_.config()));
  if (fault.kind() == Kind::Throttled) client_.host_throttle(url_).overloaded();
  throw Fault(fault);
}

Task<Endpoint::End> Endpoint::read_rows(Opened& opened, const Select& select, const SelectText& text, Sink& sink,
                                        Caller caller) {
  static std::atomic<uint64_t> replies = 0;
  const MakeReader make_reader = reader_for(opened.head.field("content-type"), select);
  const auto reader = make_reader(text.variables, fmt::format("{}r{}", source_.config().blank_scope, ++replies));
  const bool respells_booleans = make_reader == rdf::make_json_reader && profile().numeric_json_booleans;
  const bool mends_xml = make_reader == rdf::make_xml_reader && profile().misescapes_xml;

  End end;
  const auto take_rows = [&] {
    rdf::Batch batch = reader->take();
    batch.variables = select.variables;
    if (respells_booleans) spell_booleans(batch);
    if (mends_xml && has_xml_literal(batch)) throw rdf::MalformedResults("it escapes XML literals twice");
    end.rows += batch.rows;
    return batch;
  };
  while (true) {
    std::string bytes = co_await opened.reply->read(caller.context);
    if (bytes.empty()) break;
    caller.traffic->bytes += bytes.size();
    if (mends_xml && bytes.find('\r') != std::string::npos) {
      boost::replace_all(bytes, "\r", "&#13;");
    }
    for (size_t at = 0; at < bytes.size(); at += kParsedBytes) {
      if (reader->pending_rows() >= caller.settings->batch_rows) co_await sink.push(take_rows());
      feed(*reader, std::string_view(bytes).substr(at));
    }
  }
  reader->finish();
  end.tail = take_rows();
  co_return end;
}

}  // namespace weft::federation
