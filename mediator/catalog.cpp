#include "weft/catalog.h"

#include "federation/catalog.h"

namespace weft {

Catalog::Catalog() : content_(std::make_unique<federation::Catalog>()) {}
Catalog::Catalog(Catalog&&) noexcept = default;
Catalog& Catalog::operator=(Catalog&&) noexcept = default;
Catalog::~Catalog() = default;

Catalog Catalog::load(const std::filesystem::path& file) {
  Catalog catalog;
  *catalog.content_ = federation::read_catalog(file);
  return catalog;
}

Catalog Catalog::parse(std::string_view toml, const std::filesystem::path& file) {
  Catalog catalog;
  *catalog.content_ = federation::parse_catalog(toml, file);
  return catalog;
}

Catalog& Catalog::add(const std::string& location) {
  content_->add_location(location);
  return *this;
}

Catalog& Catalog::set(std::string_view setting, std::string_view value) {
  content_->settings.set(setting, value);
  return *this;
}

Catalog& Catalog::allow_any_service() {
  allows_any_service_ = true;
  return *this;
}

}  // namespace weft
