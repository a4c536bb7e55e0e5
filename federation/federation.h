#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "federation/catalog.h"
#include "federation/source.h"

namespace weft::federation {

struct Network;
struct Url;

namespace view {
class RdfsSchema;
}

/// What to do with a SERVICE address that is no source of the catalog, when `allow_services` is empty.
enum class OtherServices { Refuse, Allow };

/// Whether a query may read all graphs.
enum class Access { Whole, Granted };

/// The sources of a catalog. Making it contacts nothing. Safe from many threads.
class Federation {
 public:
  /// Throws InputError for a source that is declared wrongly.
  Federation(const Catalog& catalog, OtherServices other_services);
  ~Federation();

  const std::vector<std::unique_ptr<Source>>& sources() const { return sources_; }
  /// Those whose union a query sees.
  const std::vector<Source*>& members() const { return members_; }

  /// The source as it would be at `url`, and without `union_default_graph`. Each is made when it is first asked for.
  Source& without_union(Source& source, const std::string& url) const;

  /// What the members are closed under; null without reasoning.
  const view::RdfsSchema* schema() const { return schema_.get(); }

  /// The source of the catalog that a SERVICE address means, or null.
  Source* find(std::string_view address) const;
  /// A new source for any other address. Throws ServiceRefused if that is not allowed, InputError if it names a source
  /// that the catalog lacks, and SourceError if it is not http or https.
  std::unique_ptr<Source> make_service(const std::string& address, Access access) const;
  /// Whether an address has the origin of a source. A server may take any of its paths for that source's.
  bool leads_to_a_source(const std::string& address) const;
  /// Empties the cache of replies.
  void forget_replies();

 private:
  std::unique_ptr<Source> make_source(SourceConfig config) const;
  std::unique_ptr<Source> with_view(std::unique_ptr<Source> source) const;
  bool allows_service(const Url& url) const;

  Catalog catalog_;
  OtherServices other_services_;
  std::unique_ptr<Network> network_;
  std::shared_ptr<const view::RdfsSchema> schema_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::vector<Source*> members_;
  mutable std::mutex mutex_;
  /// By name and url.
  mutable std::map<std::pair<std::string, std::string>, std::unique_ptr<Source>> without_union_;
};

}  // namespace weft::federation
