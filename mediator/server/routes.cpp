#include "mediator/server/routes.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "mediator/server/negotiation.h"
#include "mediator/server/page.h"
#include "weft/error.h"

namespace weft::server {
namespace {

constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr int kClientLeft = 499;

/// What the exception in flight means to the client.
Refusal current_refusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const ClientLost& error) {
    return {kClientLeft, error.what()};
  } catch (const ServiceRefused& error) {
    return {403, error.what()};
  } catch (const InputError& error) {
    return {400, error.what()};
  } catch (const SourceError& error) {
    return {502, error.what()};
  } catch (const Cancelled&) {
    return {503, "the query was cancelled, because its client left or the server is shutting down"};
  } catch (const std::bad_alloc&) {
    return {503, "the server is out of memory; narrow the query, or try again later"};
  } catch (const std::exception& error) {
    return {500, error.what()};
  }
}

/// For the log, which may hold what a user with a grant is not told. A syntax error loses its copy of the line.
std::string innermost_cause(const std::exception& error) {
  try {
    std::rethrow_if_nested(error);
  } catch (const std::exception& cause) {
    return innermost_cause(cause);
  }
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find('\n')));
}

/// A response that has begun is left without its end, so that no client takes it as whole.
void refuse(Connection& connection, const Refusal& refusal) {
  if (connection.has_begun_response()) return;
  for (const auto& [name, value] : refusal.headers) connection.add_header(name, value);
  connection.respond(refusal.status, kPlainText, printable(refusal.what()) + "\n");
}

void require_method(const Request& request, bool may_post) {
  if (request.method == "GET" || request.method == "HEAD" || (may_post && request.method == "POST")) return;
  const std::string allowed = may_post ? "GET, HEAD, POST, OPTIONS" : "GET, HEAD, OPTIONS";
  throw Refusal(405, "the methods of this path are " + allowed + (may_post ? "" : "; queries go to /sparql"),
                {{"Allow", allowed}});
}

/// The head that a GET would have, for which no query need run.
std::unique_ptr<ResponseBody> head_alone(std::unique_ptr<ResponseBody> body) {
  body->send("", false);
  return body;
}

void send_page_file(Connection& connection, const Request& request) {
  const std::string_view name = request.path == "/" ? "/index.html" : std::string_view(request.path);
  const auto file = std::ranges::find(page_files(), name, &PageFile::name);
  if (file == page_files().end())
    throw Refusal(404, "nothing is here; queries go to /sparql, and the web page is at /");
  require_method(request, false);
  connection.add_header("Content-Security-Policy",
                        "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'");
  const std::string type = name.ends_with(".js") ? "javascript" : std::string(name.substr(name.rfind('.') + 1));
  ResponseBody(connection, request, "text/" + type + "; charset=utf-8").send(file->content, true);
}

}  // namespace

Routes::Routes(const Mediator& mediator, const Catalog& catalog)
    : mediator_(mediator),
      settings_(catalog.server()),
      timeout_(catalog.timeout()),
      authentication_(settings_.users),
      admission_(settings_.max_queries, settings_.max_queued) {}

void Routes::serve(Connection& connection) try {
  while (serve_next(connection)) {
  }
} catch (const std::exception&) {
  // Not even the refusal could be sent.
}

bool Routes::serve_next(Connection& connection) {
  Call call{connection};
  try {
    std::optional<Request> request = connection.next_request();
    if (!request) return false;
    call.request = std::move(*request);
    call.start = Clock::now();
    add_common_headers(call);
    route(call);
    return true;
  } catch (const std::exception& error) {
    return fail(call, error);
  }
}

bool Routes::fail(Call& call, const std::exception& error) {
  Refusal refusal = current_refusal();
  if (call.request.method.empty()) {
    call.start = Clock::now();
    // Its origin is unknown, but the refusal of a head that cannot be read holds nothing private.
    if (!settings_.cors_origins.empty()) call.connection.add_header("Access-Control-Allow-Origin", "*");
  }
  const bool has_query_failed = refusal.status == 500 || refusal.status == 502;
  if (has_query_failed && Clock::now() >= deadline_of(call)) refusal.status = 504;
  if (call.record) {
    const bool was_left = dynamic_cast<const Cancelled*>(&error) != nullptr && call.connection.has_client_left();
    call.record->status = was_left ? kClientLeft : refusal.status;
    call.record->error = innermost_cause(error);
    log(call);
  }
  if (refusal.status == kClientLeft) return false;
  refuse(call.connection, refusal);
  return true;
}

void Routes::log(Call& call) {
  call.record->client = call.connection.socket().peer;
  call.record->time = Clock::now() - call.start;
  metrics_.count(*call.record);
  log_query(*call.record);
  call.record.reset();
}

Routes::Clock::time_point Routes::deadline_of(const Call& call) const {
  return timeout_ ? call.start + *timeout_ : Clock::time_point::max();
}

void Routes::add_common_headers(Call& call) const {
  call.connection.add_header("X-Content-Type-Options", "nosniff");
  call.connection.add_header("Cache-Control", "no-store");
  const std::vector<std::string>& allowed = settings_.cors_origins;
  if (allowed.empty()) return;
  call.connection.add_header("Vary", "Origin");
  const std::string origin = std::ranges::count(allowed, "*") > 0 ? "*" : call.request.header("origin");
  if (std::ranges::count(allowed, origin) == 0) return;
  call.connection.add_header("Access-Control-Allow-Origin", origin);
  if (call.request.method != "OPTIONS") return;
  call.connection.add_header("Access-Control-Allow-Methods", "GET, POST");
  call.connection.add_header("Access-Control-Allow-Headers", "Accept, Authorization, Content-Type");
  call.connection.add_header("Access-Control-Max-Age", "600");
}

void Routes::route(Call& call) {
  const std::string& path = call.request.path;
  const bool is_preflight = call.request.method == "OPTIONS";
  if (!is_preflight && (path == "/sparql" || path == "/sparql/" || path == "/explain")) return run_operation(call);
  call.record.reset();
  if (is_preflight) return call.connection.respond(204, "", "");
  if (path != "/health" && path != "/metrics" && path != "/sources")
    return send_page_file(call.connection, call.request);
  require_method(call.request, false);
  if (path == "/health") return call.connection.respond(200, kPlainText, "ok\n");
  const User& user = authentication_.user_of(call.request);
  if (path == "/metrics") return send_metrics(call, user);
  list_sources(call, user);
}

void Routes::run_operation(Call& call) {
  Operation operation = read_operation(call);
  // The time that a client takes to send its query is not the query's.
  operation.options.asked_at = call.start = Clock::now();
  call.connection.set_deadline(deadline_of(call));
  const auto body = call.request.path == "/explain" ? explain(call, operation) : answer(call, operation);
  // In this order, a client that has its answer finds it logged and counted, and its place free.
  log(call);
  body->finish();
}

Operation Routes::read_operation(Call& call) const {
  const User& user = authentication_.user_of(call.request);
  call.record->user = user.name;
  require_method(call.request, true);
  call.request.body = call.connection.read_body();
  std::optional<Operation> asked = operation_of(call.request);
  if (!asked && call.request.path == "/explain") throw Refusal(400, "a request must have exactly one 'query'");
  if (asked) call.record->query = asked->query;
  Operation operation = asked ? std::move(*asked) : service_description(call.request);
  operation.options.graphs = user.graphs;
  operation.options.stop = call.connection.socket().stop;
  return operation;
}

std::unique_ptr<ResponseBody> Routes::answer(Call& call, const Operation& operation) {
  const Admission::Place place = admission_.enter(operation.options.stop, deadline_of(call));
  const PreparedQuery query = mediator_.prepare(operation.query, operation.options);
  const Representation chosen = negotiate(call.request, query.form());
  auto body = std::make_unique<ResponseBody>(call.connection, call.request, chosen.content_type());
  if (call.request.method == "HEAD") return head_alone(std::move(body));
  Results results = query.query();
  results.write(chosen.format, [&](std::string_view piece) {
    call.record->bytes += piece.size();
    call.record->rows = results.rows_read();
    if (results.is_read()) return body->hold_last(piece);
    body->send(piece, false);
  });
  call.record->warnings = results.warnings();
  return body;
}

std::unique_ptr<ResponseBody> Routes::explain(Call& call, const Operation& operation) {
  const Admission::Place place = admission_.enter(operation.options.stop, deadline_of(call));
  const std::string accept = call.request.header("accept");
  const bool as_text = quality_of("text/plain", accept) > quality_of("application/json", accept);
  auto body = std::make_unique<ResponseBody>(call.connection, call.request, as_text ? kPlainText : "application/json");
  if (call.request.method == "HEAD") {
    mediator_.check(operation.query, operation.options);
    return head_alone(std::move(body));
  }
  const ExplainOptions how{
      .format = as_text ? PlanFormat::Text : PlanFormat::Json,
      .analyze = values_of(call.request.parameters(), "analyze") == std::vector<std::string>{"true"},
      .warn = [&](const std::string& warning) { call.record->warnings.push_back(warning); }};
  body->hold_last(mediator_.explain(operation.query, how, operation.options));
  return body;
}

void Routes::list_sources(Call& call, const User& user) {
  const std::stop_token& stop = call.connection.socket().stop;
  const Admission::Place place = admission_.enter(stop, deadline_of(call));
  boost::json::array list;
  for (const SourceHealth& source : mediator_.check_sources(stop)) {
    boost::json::object entry = {{"name", source.name}, {"type", source.type}, {"up", source.error.empty()}};
    if (!user.graphs) entry.insert({{"address", source.address}, {"error", printable(source.error)}});
    list.emplace_back(std::move(entry));
  }
  call.connection.respond(200, "application/json", boost::json::serialize(list) + "\n");
}

void Routes::send_metrics(Call& call, const User& user) const {
  const std::string text = user.graphs
                               ? metrics_.of_requests(&user.name)
                               : metrics_.of_requests() + metrics_.of_server(mediator_.totals(), admission_.load());
  call.connection.respond(200, "text/plain; version=0.0.4; charset=utf-8", text);
}

}  // namespace weft::server
