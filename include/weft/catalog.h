#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace weft {

namespace federation {
struct Catalog;
}

/// Sources and settings, from which a Mediator is made. Each method throws InputError for what it cannot accept.
class Catalog {
 public:
  Catalog();
  static Catalog load(const std::filesystem::path& file);
  /// `file` places the relative paths of the TOML text, and names it in messages.
  static Catalog parse(std::string_view toml, const std::filesystem::path& file = "catalog");
  Catalog(Catalog&&) noexcept;
  Catalog& operator=(Catalog&&) noexcept;
  ~Catalog();

  /// Adds an endpoint or a database by its URL, or files by their path.
  Catalog& add(const std::string& location);
  Catalog& set(std::string_view setting, std::string_view value);
  /// Lets queries name any SERVICE address, unless `allow_services` narrows that. Only for queries that you trust.
  Catalog& allow_any_service();

 private:
  friend class Mediator;
  std::unique_ptr<federation::Catalog> content_;
  bool allows_any_service_ = false;
};

}  // namespace weft
