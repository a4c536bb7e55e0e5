#include "mediator/server/routes.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "mediator/server/negotiation.h"
#include "mediator/server/page.h"
#include "weft/error.h"

namespace weft::server {
namespace {

using Clock = std::chrono::steady_clock;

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
  if (connection.has_begun_response() || refusal.status == kClientLeft) return;
  for (const auto& [name, value] : refusal.headers) connection.add_header(name, value);
  connection.respond(refusal.status, kPlainText, printable(refusal.what()) + "\n");
}

void require_method(const Request& request, bool may_post) {
  if (request.method == "GET" || request.method == "HEAD" || (may_post && request.method == "POST")) return;
  const std::string allowed = may_post ? "GET, HEAD, POST, OPTIONS" : "GET, HEAD, OPTIONS";
  throw Refusal(405, "the methods of this path are " + allowed, {{"Allow", allowed}});
}

void send_page_file(Connection& connection, const Request& request) {
  const std::string_view name = request.path == "/" ? "/index.html" : std::string_view(request.path);
  const auto file = std::ranges::find(page_files(), name, &PageFile::name);
  if (file == page_files().end())
    throw Refusal(404, "nothing is here; queries go to /sparql, and the web page is at /");
  connection.add_header("Content-Security-Policy",
                        "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'");
  const std::string type = name.ends_with(".js") ? "javascript" : std::string(name.substr(name.rfind('.') + 1));
  ResponseBody(connection, request, "text/" + type + "; charset=utf-8").send(file->content, true);
}

}  // namespace

Routes::Routes(const Mediator& mediator, const ServerSettings& settings)
    : mediator_(mediator),
      settings_(settings),
      authentication_(settings.users),
      admission_(settings.max_queries, settings.max_queued) {}

void Routes::serve(Connection& connection) try {
  while (true) {
    try {
      const std::optional<Request> request = connection.next_request();
      if (!request) return;
      Call call{connection, *request};
      route(call);
    } catch (const std::exception&) {
      const Refusal refusal = current_refusal();
      if (refusal.status == kClientLeft) return;
      refuse(connection, refusal);
    }
  }
} catch (const std::exception&) {
  // Not even the refusal could be sent.
}

void Routes::allow_origin(Call& call) const {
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
  allow_origin(call);
  call.connection.add_header("X-Content-Type-Options", "nosniff");
  call.connection.add_header("Cache-Control", "no-store");
  if (call.request.method == "OPTIONS") return call.connection.respond(204, "", "");
  if (path == "/sparql" || path == "/sparql/" || path == "/explain") return run_operation(call);
  require_method(call.request, false);
  if (path == "/health") return call.connection.respond(200, kPlainText, "ok\n");
  if (path == "/metrics") return send_metrics(call, authentication_.user_of(call.request));
  if (path == "/sources") return list_sources(call, authentication_.user_of(call.request));
  send_page_file(call.connection, call.request);
}

void Routes::run_operation(Call& call) {
  const Clock::time_point start = Clock::now();
  QueryRecord& record = call.record;
  std::exception_ptr failure;
  try {
    const User& user = authentication_.user_of(call.request);
    record.user = user.name;
    require_method(call.request, true);
    std::optional<Operation> operation = operation_of(call.request);
    if (operation) record.query = operation->query;
    if (!operation) operation = service_description(call.request);
    operation->options.graphs = user.graphs;
    operation->options.stop = call.connection.socket().stop;
    const Admission::Place place = admission_.enter(operation->options.stop);
    call.request.path == "/explain" ? explain(call, *operation) : answer(call, *operation);
  } catch (const std::exception& error) {
    failure = std::current_exception();
    record.status = dynamic_cast<const Cancelled*>(&error) != nullptr ? kClientLeft : current_refusal().status;
    record.error = innermost_cause(error);
  }
  record.client = call.connection.socket().peer;
  record.time = Clock::now() - start;
  metrics_.count(record);
  log_query(record);
  if (failure) std::rethrow_exception(failure);
  call.body->send(call.last_piece, true);
}

void Routes::answer(Call& call, const Operation& operation) {
  const PreparedQuery query = mediator_.prepare(operation.query, operation.options);
  const Representation chosen = negotiate(call.request, query.form());
  call.body.emplace(call.connection, call.request, chosen.content_type());
  Results results = query.query();
  try {
    results.write(chosen.format, [&](std::string_view piece) {
      call.record.bytes += piece.size();
      call.record.rows = results.rows_read();
      if (!results.is_read()) return call.body->send(piece, false);
      call.last_piece = piece;
    });
  } catch (const Error& error) {
    if (results.has_timed_out()) throw Refusal(504, error.what());
    throw;
  }
  call.record.warnings = results.warnings();
}

void Routes::explain(Call& call, const Operation& operation) {
  const std::string accept = call.request.header("accept");
  const bool as_text = quality_of("text/plain", accept) > quality_of("application/json", accept);
  const ExplainOptions how{
      .format = as_text ? PlanFormat::Text : PlanFormat::Json,
      .analyze = values_of(call.request.parameters(), "analyze") == std::vector<std::string>{"true"}};
  call.last_piece = mediator_.explain(operation.query, how, operation.options);
  call.body.emplace(call.connection, call.request, as_text ? kPlainText : "application/json");
}

void Routes::list_sources(Call& call, const User& user) {
  const std::stop_token& stop = call.connection.socket().stop;
  const Admission::Place place = admission_.enter(stop);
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
                               : metrics_.of_requests() + Metrics::of_mediator(mediator_.totals(), admission_.load());
  call.connection.respond(200, "text/plain; version=0.0.4; charset=utf-8", text);
}

}  // namespace weft::server
