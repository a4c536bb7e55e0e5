#include "weft/mediator.h"

#include "mediator/explanation.h"
#include "mediator/export/running_export.h"
#include "mediator/running_query.h"
#include "rdf/read/reader.h"
#include "sparql/parser.h"

namespace weft {
namespace {

using mediator::RunningQuery;

sparql::Query parse(std::string_view text, const QueryOptions& options, const mediator::Engine& engine) {
  return sparql::parse_query(text, {options.file, options.base, engine.prefixes});
}

async::Task<> try_source(federation::Source& source, const federation::Settings& settings, async::Context context,
                         SourceHealth& health) {
  health.name = source.name();
  health.address = source.address();
  federation::Traffic traffic;
  const federation::Caller caller{std::move(context), &settings, &traffic};
  try {
    co_await source.check(caller);
  } catch (const Error& error) {
    health.error = error.what();
    health.is_misconfigured = dynamic_cast<const InputError*>(&error) != nullptr;
  }
}

}  // namespace

Mediator::Mediator(const Catalog& catalog)
    : engine_(std::make_shared<mediator::Engine>(*catalog.content_, catalog.allows_any_service_
                                                                        ? federation::OtherServices::Allow
                                                                        : federation::OtherServices::Refuse)) {}

Results Mediator::query(std::string_view sparql, const QueryOptions& options) const {
  return Results(std::make_unique<RunningQuery>(engine_, parse(sparql, options, *engine_), RunningQuery::Goal::Answer));
}

std::string Mediator::explain(std::string_view sparql, const ExplainOptions& how, const QueryOptions& options) const {
  RunningQuery query(engine_, parse(sparql, options, *engine_),
                     how.analyze ? RunningQuery::Goal::Answer : RunningQuery::Goal::PlanOnly);
  while (query.next()) {
  }
  return mediator::explanation(query.statistics(true), how);
}

Export Mediator::export_data(const ExportOptions& options) const {
  return Export(std::make_unique<mediator::RunningExport>(engine_, options));
}

void Mediator::check(std::string_view sparql, const QueryOptions& options) const { parse(sparql, options, *engine_); }

std::vector<SourceHealth> Mediator::check_sources() const {
  const auto& sources = engine_->federation.sources();
  std::vector<SourceHealth> health(sources.size());
  const async::Context context{&engine_->runtime};
  async::wait(engine_->runtime,
              async::for_each(context, sources.size(), sources.size(), [&](size_t i, async::Context lane) {
                return try_source(*sources[i], engine_->settings, std::move(lane), health[i]);
              }));
  return health;
}

std::string_view version() { return WEFT_VERSION; }

std::vector<std::string_view> rule_names() { return {planner::rule_names().begin(), planner::rule_names().end()}; }

std::string file_iri(const std::filesystem::path& file) { return rdf::file_url(file); }

}  // namespace weft
