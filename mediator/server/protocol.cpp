#include "mediator/server/protocol.h"

#include <boost/algorithm/string/predicate.hpp>

namespace weft::server {
namespace {

constexpr std::string_view kDescription = R"(
PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
PREFIX format: <http://www.w3.org/ns/formats/>
CONSTRUCT {
  [] a sd:Service ;
     sd:endpoint <> ;
     sd:supportedLanguage sd:SPARQL10Query, sd:SPARQL11Query ;
     sd:feature sd:BasicFederatedQuery ;
     sd:resultFormat format:SPARQL_Results_JSON, format:SPARQL_Results_XML, format:SPARQL_Results_CSV,
                     format:SPARQL_Results_TSV, format:Turtle, format:N-Triples, format:N-Quads, format:TriG,
                     format:RDF_XML .
} {})";

/// As the client knows it.
std::string endpoint_url(const Request& request) {
  constexpr std::string_view kHostCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]";
  std::string host = request.header("host");
  if (host.empty() || host.find_first_not_of(kHostCharacters) != std::string::npos) host = "localhost";
  return (request.header("x-forwarded-proto") == "https" ? "https://" : "http://") + host + "/sparql";
}

void check_body(const Request& request) {
  const std::string type = request.media_type();
  if (type != "application/sparql-query" && type != "application/x-www-form-urlencoded") {
    throw Refusal(415,
                  "POST a query with the Content-Type application/sparql-query, or as the field 'query' of a form "
                  "in application/x-www-form-urlencoded");
  }
  const std::string header = request.header("content-type");
  for (const std::string_view parameter : items_of(header, ';')) {
    if (!boost::istarts_with(parameter, "charset=") || boost::icontains(parameter, "utf-8") ||
        boost::icontains(parameter, "utf8") || boost::icontains(parameter, "ascii"))
      continue;
    throw Refusal(415, "the charset of a query must be UTF-8");
  }
  const std::string encoding = request.header("content-encoding");
  if (!encoding.empty() && encoding != "identity") throw Refusal(415, "send the query without a Content-Encoding");
}

}  // namespace

std::optional<Operation> operation_of(const Request& request) {
  const Fields parameters = request.parameters();
  if (request.media_type() == "application/sparql-update" || !values_of(parameters, "update").empty()) {
    throw Refusal(400, "weft does not run SPARQL Update: it only reads its sources");
  }
  std::vector<std::string> queries = values_of(parameters, "query");
  if (request.method == "POST") {
    check_body(request);
    if (request.media_type() == "application/sparql-query") queries.push_back(request.body);
  } else if (queries.empty()) {
    return std::nullopt;
  }
  if (queries.empty()) {
    throw Refusal(400,
                  "a form must have one 'query'; post query=..., or the query alone with the Content-Type "
                  "application/sparql-query");
  }
  if (queries.size() != 1) throw Refusal(400, "a request must have exactly one 'query'");

  Operation operation{.query = std::move(queries.front()),
                      .options = {.base = endpoint_url(request),
                                  .default_graphs = values_of(parameters, "default-graph-uri"),
                                  .named_graphs = values_of(parameters, "named-graph-uri")}};
  // Web forms send the fields that were left empty.
  std::erase(operation.options.default_graphs, "");
  std::erase(operation.options.named_graphs, "");
  return operation;
}

Operation service_description(const Request& request) {
  return {std::string(kDescription), {.base = endpoint_url(request)}};
}

}  // namespace weft::server
