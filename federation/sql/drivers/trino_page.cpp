// Read as events, so that each number keeps its digits.
#include "federation/sql/drivers/trino_page.h"

#include <boost/json/basic_parser_impl.hpp>

namespace weft::federation::sql {
namespace {

namespace json = boost::json;
using json::error_code;
using Text = json::string_view;

class PageEvents {
 public:
  static constexpr size_t max_object_size = SIZE_MAX, max_array_size = SIZE_MAX, max_key_size = SIZE_MAX,
                          max_string_size = SIZE_MAX;

  TrinoPage page;
  bool has_id = false, is_ragged = false;

  bool on_object_begin(error_code&) {
    if (++depth_ == 3 && section_ == "columns") page.columns.emplace_back();
    if (depth_ == 2 && section_ == "error") page.error_message = "an error";
    return true;
  }
  bool on_object_end(size_t, error_code&) { return depth_-- > 0; }
  bool on_array_begin(error_code&) { return ++depth_ > 0; }
  bool on_array_end(size_t size, error_code&) {
    if (depth_-- != 3 || !in_data_) return true;
    is_ragged |= page.rows.rows++ > 0 && size != page.rows.width;
    page.rows.width = size;
    return true;
  }

  bool on_key_part(Text part, size_t size, error_code& error) { return on_string_part(part, size, error); }
  bool on_key(Text last, size_t, error_code&) {
    (depth_ == 1 ? section_ : key_) = parts_.append(last);
    parts_.clear();
    in_data_ = section_ == "data";
    return true;
  }

  bool on_string_part(Text part, size_t, error_code&) {
    parts_.append(part);
    return true;
  }
  bool on_number_part(Text part, error_code& error) { return on_string_part(part, 0, error); }
  bool on_string(Text last, size_t, error_code&) { return add(last); }
  bool on_int64(int64_t, Text last, error_code&) { return add(last); }
  bool on_uint64(uint64_t, Text last, error_code&) { return add(last); }
  bool on_double(double, Text last, error_code&) { return add(last); }
  bool on_bool(bool value, error_code&) { return add(value ? "true" : "false"); }
  bool on_null(error_code&) {
    if (in_data_ && depth_ == 3) page.rows.end_cell(std::nullopt);
    return true;
  }

  static bool on_document_begin(error_code&) { return true; }
  static bool on_document_end(error_code&) { return true; }
  static bool on_comment_part(Text, error_code&) { return true; }
  static bool on_comment(Text, error_code&) { return true; }

 private:
  bool add(Text last) {
    if (in_data_ && depth_ == 3) {
      page.rows.text.append(parts_).append(last);
      page.rows.end_cell(ValueType::Text);
    } else if (std::string* field = current_field()) {
      *field = parts_.append(last);
    }
    has_id |= depth_ == 1 && section_ == "id";
    parts_.clear();
    return true;
  }

  std::string* current_field() {
    if (depth_ == 1 && section_ == "nextUri") return &page.next;
    if (depth_ == 2 && section_ == "error") {
      return key_ == "message"     ? &page.error_message
             : key_ == "errorName" ? &page.error_name
             : key_ == "errorType" ? &page.error_type
                                   : nullptr;
    }
    if (depth_ != 3 || section_ != "columns" || page.columns.empty()) return nullptr;
    return key_ == "name" ? &page.columns.back().name : key_ == "type" ? &page.columns.back().type : nullptr;
  }

  size_t depth_ = 0;
  bool in_data_ = false;
  std::string section_, key_, parts_;
};

}  // namespace

TrinoPage read_trino_page(std::string_view text) {
  json::parse_options options;
  options.max_depth = 200;
  json::basic_parser<PageEvents> parser(options);
  error_code error;
  const size_t used = parser.write_some(false, text.data(), text.size(), error);
  PageEvents& events = parser.handler();
  const RowBlock& rows = events.page.rows;
  if (error || used != text.size() || !events.has_id || events.is_ragged ||
      rows.cells.size() != rows.rows * rows.width) {
    throw DatabaseError(DatabaseError::Cause::Other,
                        "sent a reply that is cut, or is not one of Trino; check its 'url'");
  }
  return std::move(events.page);
}

}  // namespace weft::federation::sql
