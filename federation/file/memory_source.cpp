#include "federation/file/memory_source.h"
#include "federation/file/store_source.h"

namespace weft::federation {
namespace {

class MemorySource final : public StoreSource {
 public:
  MemorySource(const SourceConfig& config, Snapshot store)
      : StoreSource(config, config.name), store_(std::move(store)) {}

 private:
  async::Task<Snapshot> snapshot(Freshness /*freshness*/, Caller /*caller*/) override { co_return store_; }

  Snapshot store_;
};

}  // namespace

std::unique_ptr<Source> make_memory_source(SourceConfig config, const std::vector<rdf::Batch>& quads) {
  const std::array<rdf::Variable, 4> variables = {"s", "p", "o", "g"};
  QuadStoreBuilder builder(config);
  std::vector<rdf::Quad> block;
  for (const rdf::Batch& batch : quads) {
    const rdf::Columns columns(batch, variables);
    block.clear();
    for (size_t row = 0; row < batch.rows; ++row) {
      block.push_back(
          {columns.at(row, kSubject), columns.at(row, kPredicate), columns.at(row, kObject), columns.at(row, kGraph)});
    }
    builder.add(block);
  }
  return std::make_unique<MemorySource>(config, std::move(builder).build());
}

}  // namespace weft::federation
