#include <boost/json/basic_parser_impl.hpp>
#include <limits>

#include "rdf/results/reader.h"

namespace weft::rdf {
namespace {

namespace json = boost::json;

class JsonReader final : public ResultReader {
 public:
  JsonReader(std::vector<Variable> variables, std::string blank_scope)
      : ResultReader(std::move(variables), std::move(blank_scope)), parser_(json::parse_options(), *this) {}

  void feed(std::string_view chunk) override {
    if (!parser_.done()) chunk.remove_prefix(parse(true, chunk));
    if (chunk.find_first_not_of(" \t\r\n") != std::string_view::npos) {
      throw MalformedResults("text follows the JSON document: " + std::string(chunk.substr(0, 200)));
    }
  }

  void finish() override {
    if (!parser_.done()) parse(false, "");
    if (!has_bindings_) throw MalformedResults("the JSON document holds no results");
  }

 private:
  /// Where the parser is; each level lies inside the one before.
  enum Level { Outside, Document, Results, Bindings, Row, Value };

  // NOLINTBEGIN(misc-unused-parameters): Boost.JSON fixes these signatures.
  struct Events {
    static constexpr size_t max_object_size = std::numeric_limits<size_t>::max();
    static constexpr size_t max_array_size = max_object_size;
    static constexpr size_t max_key_size = kMaxReplyTermBytes;
    static constexpr size_t max_string_size = max_object_size;

    explicit Events(JsonReader& reader) : reader(reader) {}
    bool on_object_begin(json::error_code&) { return reader.open('{'); }
    bool on_array_begin(json::error_code&) { return reader.open('['); }
    bool on_object_end(size_t, json::error_code&) { return reader.close(); }
    bool on_array_end(size_t, json::error_code&) { return reader.close(); }
    bool on_key_part(json::string_view part, size_t size, json::error_code&) { return reader.key(part, size); }
    bool on_key(json::string_view part, size_t size, json::error_code&) { return reader.key(part, size); }
    bool on_string_part(json::string_view part, size_t, json::error_code&) { return reader.text(part); }
    bool on_string(json::string_view part, size_t, json::error_code&) { return reader.text(part); }
    bool on_int64(int64_t, json::string_view, json::error_code&) { return reader.other_scalar(); }
    bool on_uint64(uint64_t, json::string_view, json::error_code&) { return reader.other_scalar(); }
    bool on_double(double, json::string_view, json::error_code&) { return reader.other_scalar(); }
    bool on_bool(bool, json::error_code&) { return reader.other_scalar(); }
    bool on_null(json::error_code&) { return reader.level_ == Row || reader.other_scalar(); }
    static bool on_document_begin(json::error_code&) { return true; }
    static bool on_document_end(json::error_code&) { return true; }
    static bool on_number_part(json::string_view, json::error_code&) { return true; }
    static bool on_comment_part(json::string_view, json::error_code&) { return true; }
    static bool on_comment(json::string_view, json::error_code&) { return true; }

    JsonReader& reader;
  };
  // NOLINTEND(misc-unused-parameters)

  size_t parse(bool more, std::string_view chunk) {
    json::error_code error;
    const size_t used = parser_.write_some(more, chunk.data(), chunk.size(), error);
    if (error == json::error::incomplete) throw MalformedResults("the JSON document breaks off");
    if (error) throw MalformedResults("the JSON is malformed at: " + std::string(chunk.substr(used, 200)));
    return used;
  }

  bool descends(char bracket) const {
    switch (level_) {
      case Outside: return bracket == '{';
      case Document: return bracket == '{' && key_ == "results";
      case Results: return bracket == '[' && key_ == "bindings";
      case Bindings:
      case Row: return bracket == '{';
      case Value: break;
    }
    return false;
  }

  bool open(char bracket) {
    if (skipped_depth_ > 0 || !descends(bracket)) {
      other_scalar();
      ++skipped_depth_;
      return true;
    }
    level_ = static_cast<Level>(level_ + 1);
    has_bindings_ |= level_ == Bindings;
    if (level_ == Value) {
      begin_binding(key_);
      type_.clear();
      has_value_ = false;
    }
    return true;
  }

  bool close() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return true;
    }
    if (level_ == Value) {
      if (type_ == "triple") refuse_triple_term();
      if (!has_value_) throw MalformedResults("a binding has no value");
      binding().kind = kind_named(type_);
      end_binding();
    }
    if (level_ == Row) end_row();
    level_ = static_cast<Level>(level_ - 1);
    return true;
  }

  static Kind kind_named(std::string_view type) {
    if (type == "uri") return Kind::Iri;
    if (type == "literal" || type == "typed-literal") return Kind::Literal;
    return type == "bnode" ? Kind::Blank : Kind::Unknown;
  }

  bool key(std::string_view part, size_t size_so_far) {
    if (part.size() == size_so_far) key_.clear();
    key_.append(part);
    return true;
  }

  bool text(std::string_view part) {
    if (skipped_depth_ > 0) return true;
    if (level_ != Value) return other_scalar(part);
    const std::string_view key = key_;
    if (key == "value") {
      append(binding().value, part);
      has_value_ = true;
    } else if (key == "type") {
      append(type_, part);
    } else if (key == "datatype") {
      append(binding().datatype, part);
    } else if (key == "xml:lang") {
      append(binding().language, part);
    }
    return true;
  }

  /// Anything that is not part of a row. It is skipped, unless it stands where a row or an error would.
  bool other_scalar(std::string_view text = "") const {
    if (skipped_depth_ > 0) return true;
    if (level_ == Bindings || level_ == Row) throw MalformedResults("a row or a binding is not a JSON object");
    if (level_ != Value && (key_ == "error" || key_ == "exception")) {
      throw MalformedResults("the JSON document reports an error: " + std::string(text.substr(0, 200)));
    }
    return true;
  }

  json::basic_parser<Events> parser_;
  Level level_ = Outside;
  size_t skipped_depth_ = 0;
  std::string key_, type_;
  bool has_value_ = false;
  bool has_bindings_ = false;
};

}  // namespace

std::unique_ptr<ResultReader> make_json_reader(std::vector<Variable> variables, std::string blank_scope) {
  return std::make_unique<JsonReader>(std::move(variables), std::move(blank_scope));
}

}  // namespace weft::rdf
