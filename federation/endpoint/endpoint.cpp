#include "federation/endpoint/endpoint.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "federation/endpoint/turtle_reader.h"
#include "federation/secrets.h"
#include "rdf/results/reader.h"
#include "rdf/unicode.h"

namespace weft::federation {
namespace {

using async::Task;
using Kind = Fault::Kind;

constexpr size_t kParsedBytes = size_t{64} << 10;
// Under its usual name, Virtuoso sends the same text and then closes the connection.
constexpr std::string_view kTurtleType = "text/n3";

std::string accept_header(Endpoint::Format format, const Profile& profile) {
  if (format == Endpoint::Format::Turtle) return fmt::format("{}, */*;q=0.1", kTurtleType);
  return format == Endpoint::Format::Usual && profile.prefers_xml
             ? "application/sparql-results+xml, application/sparql-results+json;q=0.5"
             : "application/sparql-results+json, application/sparql-results+xml;q=0.5";
}

using MakeReader = std::unique_ptr<rdf::ResultReader> (*)(std::vector<rdf::Variable>, std::string);

MakeReader reader_for(const SourceServer::Opened& opened) {
  const std::string media_type = opened.head.media_type();
  const auto names = [&](std::string_view word) { return media_type.find(word) != std::string_view::npos; };
  if (names("json")) return rdf::make_json_reader;
  if (names("xml") && !names("html")) return rdf::make_xml_reader;
  throw Fault(Kind::Lasting,
              fmt::format("sent '{}' from {} in place of SPARQL results; check that its url is the endpoint, and "
                          "not a web page or a login",
                          media_type, opened.url.shown()));
}

/// Feeds the first of the bytes.
void feed(rdf::ResultReader& reader, std::string_view bytes) {
  try {
    reader.feed(bytes.substr(0, kParsedBytes));
  } catch (const rdf::MalformedResults&) {
    if (const std::optional<Fault> fault = time_out_in(bytes)) throw Fault(*fault);
    throw;
  }
}

bool has_term_escaped_twice(const rdf::Batch& batch) {
  const auto is_one = [](rdf::Term term) {
    return term.type() == rdf::TermType::OtherLiteral &&
           (term.datatype().ends_with("#XMLLiteral") || !std::ranges::all_of(term.datatype(), rdf::is_ascii));
  };
  return std::ranges::any_of(batch.columns,
                             [&](const rdf::Column& column) { return std::ranges::any_of(column, is_one); });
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
      dataset_(take_fields(url.query, names_graph)),
      server_(source.config(), std::move(url), network, std::move(may_follow), parallel_requests),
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

Endpoint::Format Endpoint::fastest_format(const Select& select) const {
  return profile().prefers_turtle && select.is_plain && !withholds_turtle_ ? Format::Turtle : Format::Usual;
}

Task<Endpoint::End> Endpoint::attempt(const Select& select, Format format, Sink& sink, Caller caller) {
  const auto turtle = format == Format::Turtle ? std::make_unique<TurtleForm>(select) : nullptr;
  const Select& sent = turtle ? turtle->select() : select;
  const SelectText text = to_text(sent);
  try {
    // A form, because Virtuoso cuts a long GET without a word, and hangs on a query that is posted as it is.
    const std::string form = "query=" + form_encoded(text.query) + (dataset_.empty() ? "" : "&" + dataset_);
    const SourceServer::Question question{server_.home(), form, accept_header(format, profile())};
    const async::Clock::time_point asked = async::Clock::now();
    SourceServer::Opened opened = co_await server_.open(question, caller);
    const async::Clock::duration waited = async::Clock::now() - asked;
    if (const Profile* engine = profile_of_server(opened.head.field("server"))) identify(*engine);
    co_await server_.require_success(opened, caller);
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
    if (turtle && opened.head.media_type() != kTurtleType) {
      withholds_turtle_ = true;
      throw rdf::MalformedResults("it is not Turtle");
    }
    End end = co_await read_rows(opened, sent, text, turtle.get(), sink, caller);
    end.may_have_stopped = waited >= profile().stops_unannounced_after;
    server_.answered();
    co_return end;
  } catch (const HttpFailure& failure) {
    throw server_.failed(failure, *caller.settings);
  } catch (const rdf::MalformedResults& error) {
    throw Fault(Kind::Unreadable, fmt::format("sent a reply that is cut or malformed: {}; it may have run out of time, "
                                              "so narrow the query or see its log",
                                              without_secrets(error.what(), source_.config())));
  }
}

Task<Endpoint::End> Endpoint::read_rows(SourceServer::Opened& opened, const Select& sent, const SelectText& text,
                                        TurtleForm* turtle, Sink& sink, Caller caller) {
  static std::atomic<uint64_t> replies = 0;
  const MakeReader make_reader = turtle != nullptr ? make_turtle_reader : reader_for(opened);
  const auto reader = make_reader(text.variables, fmt::format("{}r{}", source_.config().blank_scope, ++replies));
  const bool respells_booleans = make_reader == rdf::make_json_reader && profile().numeric_json_booleans;
  const bool mends_xml = make_reader == rdf::make_xml_reader && profile().misescapes_xml;

  End end;
  const auto take_rows = [&] {
    rdf::Batch batch = reader->take();
    batch.variables = sent.variables;
    if (turtle != nullptr) turtle->restore(batch);
    if (respells_booleans) spell_booleans(batch);
    if (mends_xml && has_term_escaped_twice(batch)) throw rdf::MalformedResults("it escapes a term twice");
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
  end.is_proven_whole = turtle != nullptr;
  if (turtle != nullptr && !turtle->is_whole()) throw rdf::MalformedResults("it lacks its last row");
  co_return end;
}

}  // namespace weft::federation
