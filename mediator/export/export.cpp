#include "weft/export.h"

#include "federation/sql/mapping/r2rml_writer.h"
#include "mediator/export/running_export.h"

namespace weft {

Export::Export(std::unique_ptr<mediator::RunningExport> running) : running_(std::move(running)) {}
Export::Export(Export&&) noexcept = default;
Export::~Export() = default;

void Export::write(const std::function<void(std::string_view)>& output) { running_->write(output); }
void Export::cancel() { running_->cancel(); }
ExportProgress Export::progress() const { return running_->progress(); }
std::vector<std::string> Export::warnings() const { return running_->warnings(); }

std::string direct_mapping_as_r2rml(const std::string& url, const std::string& base) {
  return federation::sql::write_direct_mapping({.url = url, .base = base}, {});
}

}  // namespace weft
