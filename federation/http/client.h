#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "async/context.h"
#include "federation/http/throttle.h"
#include "federation/http/url.h"

namespace weft::federation {

struct HttpRequest {
  std::string url;
  /// What to POST, as a form unless `headers` give another type. Without it, the request is a GET, unless it `deletes`.
  std::optional<std::string> body;
  bool deletes = false;
  std::vector<std::string> headers;
  std::string user, password;
  bool uses_digest = false;  // In place of Basic authentication.
  std::string ca_file, client_certificate, client_key;
  /// Empty for none. If it is not given, the environment says.
  std::optional<std::string> proxy;
  /// How long the server may send nothing.
  std::chrono::milliseconds silence_limit{};
  size_t size_limit = 0;
  /// Given back when the last byte has arrived, whether or not it has been read; after a `retry_after`, only with the
  /// reply.
  std::vector<Throttle::Permit> permits;
};

struct HttpHead {
  long status = 0;
  /// Names are in lower case. The values of a repeated one are joined by commas.
  std::map<std::string, std::string, std::less<>> fields;
  /// Only with an error status.
  std::optional<std::chrono::seconds> retry_after;

  /// Empty when absent.
  std::string_view field(std::string_view name) const;
  /// The content type in lower case, without its parameters.
  std::string media_type() const;
};

/// A transfer did not reach its end.
class HttpFailure : public Error {
 public:
  enum class Kind { Unreachable, Proxy, Handshake, Untrusted, OwnCertificate, Broken, Silent, TooLarge, NoRoom };
  HttpFailure(Kind kind, const std::string& detail) : Error(detail), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// A reply as it arrives. Dropping it ends the transfer. Its tasks throw HttpFailure.
class HttpReply {
 public:
  virtual ~HttpReply() = default;
  virtual async::Task<HttpHead> head(async::Context context) = 0;
  /// The next bytes of the body; empty at its end.
  virtual async::Task<std::string> read(async::Context context) = 0;
};

/// Drives all transfers from one thread, which starts with the first, and keeps connections open between them.
/// It follows no redirect. Safe from many threads.
class HttpClient {
 public:
  HttpClient();
  ~HttpClient();

  std::unique_ptr<HttpReply> send(HttpRequest request);
  /// Polite suits a public endpoint.
  enum class Pace { Free, Polite };
  /// Shared by all sources with that origin.
  Throttle& host_throttle(const std::string& origin, Pace pace);
  /// For `parallel_requests = 0`.
  Throttle& one_at_a_time() { return *one_at_a_time_; }

 private:
  class Loop;
  class Transfer;
  class Reply;

  std::mutex mutex_;
  std::map<std::pair<std::string, Pace>, std::shared_ptr<Throttle>> hosts_;
  std::shared_ptr<Throttle> one_at_a_time_ = std::make_shared<Throttle>(1, 0);
  std::unique_ptr<Loop> loop_;
};

}  // namespace weft::federation
