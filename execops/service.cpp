#include <fmt/core.h>

#include "execops/operators.h"
#include "execops/spill.h"

namespace weft::execops {
namespace {

class Silent final : public Operator {
 public:
  Silent(Execution& execution, OperatorPtr input) : Operator(execution), input_(std::move(input)) {}

 private:
  Task<> produce(Run run, Sink& sink) override {
    HeldRows held(workspace());
    FunctionSink hold([&](Batch batch) -> Task<> {
      held.add(std::move(batch));
      co_return;
    });
    run.failure = Execution::Failure::Throws;
    try {
      co_await input_->run(run, hold);
    } catch (const SourceError& error) {
      execution().warn(fmt::format("SERVICE SILENT failed and was skipped: {}", error.what()));
      workspace().note_error(error.what());
      held.clear();
      held.add({.rows = 1});
    }
    co_await held.release(sink, run.context);
  }

  OperatorPtr input_;
};

class Service final : public Operator {
 public:
  Service(Execution& execution, sparql::Slot address, ServiceFactory factory)
      : Operator(execution), address_(std::move(address)), factory_(std::move(factory)) {}

 private:
  static constexpr size_t kAddressesAtOnce = 16;

  Task<> produce(Run run, Sink& sink) override {
    const std::vector<rdf::OwnedTerm> addresses = addresses_of(run);
    co_await async::for_each(run.context, addresses.size(), kAddressesAtOnce, [&](size_t i, async::Context lane) {
      return ask(addresses[i], run.in(lane).with_keys(keys_for(addresses[i], run.keys)), sink);
    });
  }

  Task<> ask(rdf::OwnedTerm address, Run run, Sink& sink) {
    const OperatorPtr body = co_await factory_(address, run);
    co_await body->run(run, sink);
  }

  std::vector<rdf::OwnedTerm> addresses_of(const Run& run) const {
    if (address_.term() != nullptr) return {*address_.term()};
    // The factory decides what an unbound address means.
    if (run.addresses == nullptr || !run.addresses->contains(*address_.variable())) return {rdf::OwnedTerm()};
    std::vector<rdf::OwnedTerm> addresses;
    for (const rdf::Term term : run.addresses->at(*address_.variable())->columns[0]) addresses.emplace_back(term);
    return addresses;
  }

  std::shared_ptr<const Batch> keys_for(const rdf::OwnedTerm& address, const std::shared_ptr<const Batch>& keys) const {
    const rdf::Column* column = keys && address_.variable() != nullptr ? keys->find(*address_.variable()) : nullptr;
    if (column == nullptr) return keys;
    return std::make_shared<Batch>(
        keys->take(rdf::rows_where(keys->rows, [&](uint32_t row) { return (*column)[row] == address.get(); })));
  }

  sparql::Slot address_;
  ServiceFactory factory_;
};

}  // namespace

OperatorPtr make_silent(Execution& execution, OperatorPtr input) {
  return std::make_shared<Silent>(execution, std::move(input));
}

OperatorPtr make_service(Execution& execution, sparql::Slot address, ServiceFactory factory) {
  return std::make_shared<Service>(execution, std::move(address), std::move(factory));
}

}  // namespace weft::execops
