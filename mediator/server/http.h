#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::server {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  std::string method, path;
  /// What follows the question mark, still encoded.
  std::string query_string;
  /// Their names are in lower case.
  Fields headers;
  std::string body;

  /// The values of all headers with this name, joined by commas.
  std::string header(std::string_view name) const;
  /// Those of the query string and, for a posted form, of the body, decoded.
  Fields parameters() const;
  /// The content type in lower case, without its parameters.
  std::string media_type() const;
};

/// A request that gets an error status, with the message as its body.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message, Fields headers = {})
      : std::runtime_error(message), status(status), headers(std::move(headers)) {}

  int status;
  Fields headers;
};

/// The client has left, or is too slow. Nothing more can be sent to it.
class ClientLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The parts of `text` between separators, without the space around them. Empty ones are left out.
std::vector<std::string_view> items_of(std::string_view text, char separator);
std::vector<std::string> values_of(const Fields& fields, std::string_view name);

}  // namespace weft::server
