#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "weft/extension.h"
#include "weft/server_settings.h"

namespace weft {

namespace federation {
struct Catalog;
}

/// Sources and settings, from which a Mediator is made. Each method throws InputError for what it cannot accept.
class Catalog {
 public:
  /// What a key of a source holds in a catalog file.
  using Value =
      std::variant<std::string, bool, int64_t, double, std::vector<std::string>, std::map<std::string, std::string>>;

  explicit Catalog(const SourceKinds& own_kinds = {});
  static Catalog load(const std::filesystem::path& file, const SourceKinds& own_kinds = {});
  /// `file` places the relative paths of the TOML text, and names it in messages.
  static Catalog parse(std::string_view toml, const std::filesystem::path& file = "catalog",
                       const SourceKinds& own_kinds = {});
  Catalog(Catalog&&) noexcept;
  Catalog& operator=(Catalog&&) noexcept;
  ~Catalog();

  /// Adds an endpoint or a database by its URL, or files by their path.
  Catalog& add(const std::string& location);
  /// Adds what `[sources.NAME]` with these keys would.
  Catalog& add(const std::string& name, const std::map<std::string, Value>& keys);
  Catalog& add(const std::string& name, std::shared_ptr<DataSource> source);
  /// Queries call it by this IRI, and weft evaluates it, never a source.
  Catalog& add_function(const std::string& iri, Function function);
  /// A key of `[settings]`, or `server.KEY` for one of `[server]`.
  Catalog& set(std::string_view setting, std::string_view value);
  /// Lets queries name any SERVICE address, unless `allow_services` narrows that. Only for queries that you trust.
  Catalog& allow_any_service();
  /// Lets a weft that has this one as a source ask whether its default graph holds its named graphs.
  Catalog& tell_of_merged_graphs();

  const ServerSettings& server() const;
  std::optional<std::chrono::milliseconds> timeout() const;
  /// Whether `on_error` is "partial".
  bool allows_partial_answers() const;
  /// The files that it and its sources read: data, databases, mappings and certificates.
  std::vector<std::filesystem::path> files() const;

 private:
  friend class Mediator;
  std::unique_ptr<federation::Catalog> content_;
  std::map<std::string, Function> functions_;
  bool allows_any_service_ = false;
};

}  // namespace weft
