#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace weft::server {

/// Compresses one body. All of each piece can be read as soon as it arrives.
class Encoder {
 public:
  virtual ~Encoder() = default;
  /// For Content-Encoding.
  virtual const char* name() const = 0;
  virtual std::string encode(std::string_view piece, bool is_last) = 0;
};

/// Null if the client takes no compression that the server has.
std::unique_ptr<Encoder> encoder_for(std::string_view accept_encoding);

}  // namespace weft::server
