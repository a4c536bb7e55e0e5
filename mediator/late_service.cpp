// A SERVICE that is planned only when it runs: its address is a variable, or asking it may fail silently.
#include <fmt/core.h>

#include "mediator/plan_loop.h"

namespace weft::mediator {

using async::Task;
using execops::OperatorPtr;
using execops::Run;
using namespace sparql;

OperatorPtr PlanLoop::make_service(const planner::op::Service& node) {
  const Service& service = *node.service->as<Service>();
  const OperatorPtr result = execops::make_service(
      execution(), service.address,
      [this, node](rdf::OwnedTerm address, Run run) { return plan_service(node, std::move(address), std::move(run)); });
  return service.silent && service.address.term() != nullptr ? execops::make_silent(execution(), result) : result;
}

Task<OperatorPtr> PlanLoop::plan_service(planner::op::Service node, rdf::OwnedTerm address, Run run) {
  const Service& service = *node.service->as<Service>();
  const Variable* variable = service.address.variable();
  // With a variable, SILENT holds for each address apart.
  const bool stays_silent = service.silent && variable != nullptr;
  if (!address->is_iri() && !stays_silent) {
    throw InputError(fmt::format("SERVICE ?{0} needs ?{0} bound to an IRI by the pattern around it", *variable));
  }
  PatternPtr pattern =
      address->is_iri() ? make_pattern(Service{Slot(address), service.input, stays_silent}) : make_pattern(Bgp{});
  if (!address->is_iri())
    execution().warn(fmt::format("SERVICE SILENT ?{} was skipped where that is no IRI", *variable));
  if (variable != nullptr && address->is_bound())
    pattern = make_pattern(Extend{pattern, *variable, make_expr(address)});

  if (service.silent && !stays_silent) {
    try {
      sources_.service(address->text());
    } catch (const ServiceRefused&) {
      throw;
    } catch (const InputError& error) {
      throw SourceError(std::string(address->text()), error.what());
    }
  }
  Survey survey(execution(), sources_, engine_.source_memory, run.failure);
  planner::Planner planner(settings(), survey.knowledge(), sources_, fresh_);
  const std::unique_ptr<OperatorTree> tree =
      co_await build(planner, pattern, *node.demand, survey, Survey::Memory::Ignore, run.context);
  co_return tree->root();
}

}  // namespace weft::mediator
