#include "federation/view/viewed_files.h"

#include <algorithm>

#include "async/signal.h"
#include "federation/file/file_list.h"
#include "federation/file/file_source.h"
#include "federation/file/store_source.h"

namespace weft::federation::view {
namespace {

class ViewedFiles final : public StoreSource {
 public:
  ViewedFiles(SourceConfig config, const Source& files, std::shared_ptr<const View> view)
      : StoreSource(std::move(config), files.address()), paths_(files.config().paths), view_(std::move(view)) {}

 private:
  async::Task<Snapshot> snapshot(Freshness freshness, async::Context context) override {
    if (freshness == Freshness::Current || !last_seen()) {
      const async::Semaphore::Permit alone = co_await loading_.acquire(context);
      co_await async::blocking(context, [&] { load_if_changed(context.stop); });
    }
    co_return last_seen();
  }

  Snapshot last_seen() {
    const std::scoped_lock lock(mutex_);
    return store_;
  }

  void load_if_changed(const std::stop_token& stop) try {
    std::vector<DataFile> files = list_files(paths_);
    if (files == loaded_) return;
    if (std::exchange(has_read_pipe_, std::ranges::any_of(files, &DataFile::is_stream))) {
      throw InputError("a pipe cannot be read again; save its data to a file");
    }
    QuadStoreBuilder builder(config());
    for (size_t i = 0; i < files.size(); ++i) {
      rdf::read_file(files[i].path, files[i].syntax,
                     {config().base, config().blank_scope + "f" + std::to_string(i), stop},
                     [&](std::span<const rdf::Quad> held) { builder.add(derive(held)); });
    }
    Snapshot store = std::move(builder).build();
    loaded_ = std::move(files);
    const std::scoped_lock lock(mutex_);
    store_.swap(store);
  } catch (const InputError& error) {
    throw failure(std::string("cannot be loaded: ") + error.what());
  }

  std::vector<rdf::Quad> derive(std::span<const rdf::Quad> held) const {
    std::vector<rdf::Quad> quads;
    std::vector<Triple> seen;
    for (const rdf::Quad& quad : held) {
      seen.clear();
      view_->derive({quad.subject, quad.predicate, quad.object}, seen);
      for (const auto& [subject, predicate, object] : seen) quads.push_back({subject, predicate, object, quad.graph});
    }
    return quads;
  }

  std::vector<std::string> paths_;
  std::shared_ptr<const View> view_;
  async::Semaphore loading_{1};  // Guards the next two.
  std::vector<DataFile> loaded_;
  bool has_read_pipe_ = false;
  std::mutex mutex_;
  Snapshot store_;
};

}  // namespace

std::unique_ptr<Source> make_viewed_files(SourceConfig config, const Source& files, std::shared_ptr<const View> view) {
  return std::make_unique<ViewedFiles>(std::move(config), files, std::move(view));
}

std::unique_ptr<Source> make_ontology_source(SourceConfig config, const RdfsSchema& schema) {
  rdf::Batch rows = rdf::Batch::with_variables({"s", "p", "o"});
  for (const Triple& triple : schema.closure()) {
    for (size_t i = 0; i < triple.size(); ++i) rows.columns[i].push_back(triple[i]);
    ++rows.rows;
  }
  return make_memory_source(std::move(config), {std::move(rows)});
}

}  // namespace weft::federation::view
