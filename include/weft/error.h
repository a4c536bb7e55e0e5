#pragma once

#include <stdexcept>
#include <string>

namespace weft {

/// Every failure that weft reports. The message is written for the user and holds no password or token.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad query, catalog, mapping or setting. Trying again cannot help.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A query names a SERVICE that `allow_services` does not list.
class ServiceRefused : public InputError {
 public:
  using InputError::InputError;
};

/// A source could not give its part of the answer.
class SourceError : public Error {
 public:
  SourceError(std::string source, const std::string& message) : Error(message), source_(std::move(source)) {}

  /// The source's name in the catalog, or the address of a SERVICE.
  const std::string& source() const { return source_; }

 private:
  std::string source_;
};

/// The query was stopped before its end.
class Cancelled : public Error {
 public:
  Cancelled() : Error("the query was cancelled") {}
};

}  // namespace weft
