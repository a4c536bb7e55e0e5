#include "federation/file/file_source.h"

#include <fmt/core.h>

#include <set>

#include "async/signal.h"
#include "federation/file/file_list.h"
#include "federation/file/store_source.h"
#include "federation/snapshots.h"
#include "federation/view/view.h"

namespace weft::federation {
namespace {

std::string address_of(const std::vector<std::string>& paths) {
  return paths.size() == 1 ? paths.front() : fmt::format("{} and {} more", paths.front(), paths.size() - 1);
}

class FileSource final : public StoreSource {
 public:
  explicit FileSource(const SourceConfig& config) : StoreSource(config, address_of(config.paths)) {}

  // The triples are held in memory anyway, so the view is applied once, as they load.
  bool adopt(const std::shared_ptr<const view::View>& view) override {
    view_ = view;
    return true;
  }

 private:
  async::Task<Snapshot> snapshot(Freshness freshness, Caller caller) override {
    const Snapshot store = co_await loaded(freshness, caller.context);
    co_return caller.snapshots != nullptr ? caller.snapshots->pin(*this, store) : store;
  }

  async::Task<Snapshot> loaded(Freshness freshness, async::Context context) {
    if (Snapshot store = last_seen(); store && freshness == Freshness::LastSeen) co_return store;
    const async::Clock::time_point asked = async::Clock::now();
    const async::Semaphore::Permit turn = co_await refreshing_.acquire(context);
    // One look at the files serves all the queries that were waiting when it began.
    if (last_look_ > asked) co_return last_seen();
    const async::Clock::time_point start = async::Clock::now();
    co_await async::blocking(context, [&] { refresh(context.stop); });
    last_look_ = start;
    co_return last_seen();
  }

  Snapshot last_seen() {
    const std::scoped_lock lock(mutex_);
    return store_;
  }

  void refresh(const std::stop_token& stop) {
    try {
      // Listed before they are read, so that a change in between is noticed next time.
      std::vector<DataFile> files = list_files(config().paths);
      if (files == loaded_files_) return;
      Snapshot store = load(files, stop);
      loaded_files_ = std::move(files);
      const std::scoped_lock lock(mutex_);
      store_.swap(store);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      throw failure(fmt::format("cannot be loaded: {}", error.what()));
    }
  }

  Snapshot load(const std::vector<DataFile>& files, const std::stop_token& stop) {
    QuadStoreBuilder builder(config());
    for (size_t i = 0; i < files.size(); ++i) {
      const DataFile& file = files[i];
      if (file.is_stream && !drained_streams_.insert(file.path).second) {
        throw Error(fmt::format("{} is a pipe, and cannot be read again; save its data to a file", file.path.string()));
      }
      const rdf::ReadOptions options{config().base, fmt::format("{}f{}", config().blank_scope, i), stop};
      rdf::read_file(file.path, file.syntax, options, [&](std::span<const rdf::Quad> quads) {
        view_ ? builder.add(view_->derive(quads)) : builder.add(quads);
      });
    }
    return std::move(builder).build();
  }

  std::shared_ptr<const view::View> view_;  // May be null.
  async::Semaphore refreshing_{1};          // Guards the next three.
  async::Clock::time_point last_look_;
  std::vector<DataFile> loaded_files_;
  std::set<std::filesystem::path> drained_streams_;
  std::mutex mutex_;
  Snapshot store_;
};

}  // namespace

std::unique_ptr<Source> make_file_source(SourceConfig config) {
  try {
    if (list_files(config.paths).empty()) throw InputError("'paths' names no file");
  } catch (const InputError& error) {
    const std::string where = config.declared_at.empty() ? "" : config.declared_at + ": ";
    throw InputError(where + error.what());
  }
  return std::make_unique<FileSource>(config);
}

}  // namespace weft::federation
