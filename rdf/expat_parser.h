#pragma once

#include <expat.h>

#include <exception>
#include <memory>
#include <string_view>

namespace weft::rdf {

/// Owns an Expat parser whose handlers are methods of a `Reader`, and keeps their exceptions from unwinding through C.
/// Before each of them it calls `Reader::on_event`.
template <class Reader>
class ExpatParser {
 public:
  ExpatParser(Reader& reader, XML_Parser parser) : reader_(reader), parser_(parser, XML_ParserFree) {
    if (parser == nullptr) throw std::bad_alloc();
    XML_SetUserData(parser, this);
  }
  ExpatParser(ExpatParser&&) = delete;

  XML_Parser get() const { return parser_.get(); }
  size_t line() const { return XML_GetCurrentLineNumber(get()); }

  /// Throws what a handler has thrown.
  XML_Error parse(std::string_view bytes, bool is_last) {
    XML_Parse(get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? XML_TRUE : XML_FALSE);
    if (error_) std::rethrow_exception(error_);
    return XML_GetErrorCode(get());
  }

  template <auto Method, class... Arguments>
  static void handler(void* parser, Arguments... arguments) {
    auto& self = *static_cast<ExpatParser*>(parser);
    if (self.error_) return;
    try {
      self.reader_.on_event();
      (self.reader_.*Method)(arguments...);
    } catch (...) {
      self.error_ = std::current_exception();
      XML_StopParser(self.get(), XML_FALSE);
    }
  }

 private:
  Reader& reader_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr error_;
};

}  // namespace weft::rdf
