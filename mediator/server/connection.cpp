#include "mediator/server/connection.h"

#include <fmt/chrono.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "weft/mediator.h"

namespace weft::server {
namespace {

namespace beast = boost::beast;
namespace http = beast::http;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::string_body>;

constexpr size_t kMostHeaderBytes = size_t{1} << 20;
constexpr size_t kReadBytes = size_t{16} << 10;
/// A client must take this much in each `client_timeout`.
constexpr size_t kLeastProgressBytes = size_t{64} << 10;

Request request_from(const Parser::value_type& message) {
  std::string_view target = message.target();
  if (target.starts_with("http://")) target.remove_prefix(std::min(target.size(), target.find('/', 7)));
  const std::string_view path = target.substr(0, target.find('?'));
  Request request{.method = message.method_string(),
                  .path = std::string(path),
                  .query_string = std::string(target.substr(std::min(target.size(), path.size() + 1)))};
  for (const auto& field : message) {
    request.headers.emplace_back(boost::to_lower_copy(std::string(field.name_string())), field.value());
  }
  return request;
}

}  // namespace

class Connection::Exchange {
 public:
  Exchange(Socket socket, const ServerSettings& settings) : socket(std::move(socket)), settings_(settings) {}

  ~Exchange() {
    if (!has_unread_input_ || state == State::Streaming) return;
    shutdown(socket.descriptor, SHUT_WR);
    for (const auto deadline = Clock::now() + kLinger; Clock::now() < deadline && receive(deadline);) input_.clear();
  }

  std::optional<Request> next_request() {
    if (!keeps_alive_ || state == State::Streaming) return std::nullopt;
    keeps_alive_ = is_head_ = false;
    state = State::Awaited;
    head = {};
    response_deadline = Clock::time_point::max();
    if (!wait_for_request()) return std::nullopt;
    request_deadline_ = Clock::now() + settings_.client_timeout;
    Parser& parser = parser_.emplace();
    parser.header_limit(kMostHeaderBytes);
    parser.body_limit(UINT64_MAX);
    has_unread_input_ = true;
    while (!parser.is_header_done()) {
      if (!read_some()) return std::nullopt;
    }
    has_unread_input_ = !parser.is_done();
    keeps_alive_ = parser.keep_alive();
    is_chunked_ = parser.get().version() >= 11;
    is_head_ = parser.get().method() == http::verb::head;
    return request_from(parser.get());
  }

  std::string read_body() {
    Parser& parser = *parser_;
    if (parser.get().target().size() > settings_.max_request_size) throw too_large(414);
    if (parser.content_length().value_or(0) > settings_.max_request_size) throw too_large(413);
    parser.body_limit(settings_.max_request_size);
    if (parser.get().version() >= 11 && beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!parser.is_done()) {
      if (!read_some()) throw ClientLost("the client left");
    }
    has_unread_input_ = false;
    return std::move(parser.get().body());
  }

  bool has_client_left() const { return wait(POLLRDHUP, {}); }

  void respond(int status, std::string_view content_type, std::string_view body) {
    if (status != 204) head.content_length(body.size());
    send(head_text(status, content_type).append(is_head_ ? "" : body));
    state = State::Done;
  }

  void stream(std::string_view content_type, std::string_view piece, bool is_last) {
    if (state == State::Awaited && is_last) return respond(200, content_type, piece);
    std::string bytes;
    if (state == State::Awaited) {
      head.chunked(is_chunked_);
      keeps_alive_ &= is_chunked_;
      if (!is_chunked_) reset_on_close(true);
      bytes = head_text(200, content_type);
    }
    if (!is_head_ && !piece.empty()) bytes += is_chunked_ ? fmt::format("{:x}\r\n{}\r\n", piece.size(), piece) : piece;
    if (!is_head_ && is_chunked_ && is_last) bytes += "0\r\n\r\n";
    send(bytes);
    if (!is_last) return;
    if (!is_chunked_) reset_on_close(false);
    state = State::Done;
  }

  enum class State { Awaited, Streaming, Done };
  const Socket socket;
  State state = State::Done;
  http::response<http::empty_body> head;
  Clock::time_point response_deadline;

 private:
  /// Which of them is ready first; null if none is by the deadline.
  static const pollfd* wait(std::span<pollfd> events, Clock::time_point deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (poll(events.data(), events.size(), static_cast<int>(std::clamp<int64_t>(left, 0, INT_MAX))) <= 0)
      return nullptr;
    return &*std::ranges::find_if(events, [](const pollfd& event) { return event.revents != 0; });
  }

  bool wait(short event, Clock::time_point deadline) const {
    pollfd own{socket.descriptor, event, 0};
    return wait({&own, 1}, deadline) != nullptr;
  }

  /// Without chunks, an orderly end means that the answer is whole, and the kernel ends so even a process that is
  /// killed.
  void reset_on_close(bool resets) const {
    const linger option{.l_onoff = resets ? 1 : 0, .l_linger = 0};
    setsockopt(socket.descriptor, SOL_SOCKET, SO_LINGER, &option, sizeof option);
  }

  bool wait_for_request() {
    const Clock::time_point deadline = Clock::now() + settings_.client_timeout;
    while (true) {
      // Some clients send an empty line after a body (RFC 9112, section 2.2).
      const std::string_view unread(static_cast<const char*>(input_.data().data()), input_.size());
      input_.consume(std::min(unread.size(), unread.find_first_not_of("\r\n")));
      if (input_.size() > 0) return true;
      if (Clock::now() > deadline || !wait_idly(deadline) || !receive(deadline)) return false;
    }
  }

  /// True if there is input. A client that has had no response yet would not try again, and so is never evicted.
  bool wait_idly(Clock::time_point deadline) const {
    std::array<pollfd, 2> events = {{{socket.descriptor, POLLIN, 0}, {socket.draining, POLLIN, 0}}};
    if (!parser_) return wait(events, deadline) == events.data();
    *socket.activity = Activity::Idle;
    const bool has_input = wait(events, deadline) == events.data();
    Activity idle = Activity::Idle;
    return socket.activity->compare_exchange_strong(idle, Activity::Busy) && has_input;
  }

  /// False at the end of the input, and at the deadline.
  bool receive(Clock::time_point deadline) {
    const auto room = input_.prepare(kReadBytes);
    ssize_t size = 0;
    while ((size = recv(socket.descriptor, room.data(), room.size(), 0)) < 0) {
      if (errno != EAGAIN || !wait(POLLIN, deadline)) return false;
    }
    input_.commit(size);
    return size > 0;
  }

  /// False if the client left half way.
  bool read_some() {
    if (input_.size() > 0 && parse_some(*parser_)) return true;
    if (Clock::now() <= request_deadline_ && receive(request_deadline_)) return true;
    if (Clock::now() < request_deadline_) return false;
    throw Refusal(408, "the request did not arrive within the server's 'client_timeout'");
  }

  /// False if it needs more input.
  bool parse_some(Parser& parser) {
    beast::error_code error;
    try {
      input_.consume(parser.put(input_.data(), error));
    } catch (const std::length_error&) {
      error = http::error::header_limit;
    }
    if (error == http::error::header_limit) throw Refusal(431, "the URL or a header is too long; POST a long query");
    if (error == http::error::body_limit || input_.size() > kMostHeaderBytes + kReadBytes) throw too_large(413);
    if (error && error != http::error::need_more) throw Refusal(400, "the request is not HTTP: " + error.message());
    return !error;
  }

  Refusal too_large(int status) const {
    return {status,
            fmt::format("the request passes the server's 'max_request_size' of {} bytes", settings_.max_request_size)};
  }

  std::string head_text(int status, std::string_view content_type) {
    pollfd draining{socket.draining, POLLIN, 0};
    keeps_alive_ &= !has_unread_input_ && wait({&draining, 1}, {}) == nullptr;
    state = State::Streaming;
    head.result(status);
    head.set(http::field::server, fmt::format("weft/{}", version()));
    head.set(http::field::date, fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr))));
    head.set(http::field::connection, keeps_alive_ ? "keep-alive" : "close");
    if (!content_type.empty()) head.set(http::field::content_type, content_type);
    std::string text;
    const http::fields::writer writer(head, head.version(), status);
    for (const auto part : beast::buffers_range(writer.get()))
      text.append(static_cast<const char*>(part.data()), part.size());
    return text;
  }

  void wait_for_room(Clock::time_point deadline) const {
    if (wait(POLLOUT, std::min(deadline, response_deadline))) return;
    if (response_deadline < deadline)
      throw Refusal(504, "the query passed its 'timeout' while its client was not reading");
    throw ClientLost("the client read too slowly for 'client_timeout'");
  }

  void send(std::string_view bytes) const {
    Clock::time_point deadline = Clock::now() + settings_.client_timeout;
    for (size_t progress = 0; !bytes.empty();) {
      const ssize_t size = ::send(socket.descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (size < 0 && errno != EAGAIN) throw ClientLost("the client left");
      if (size < 0) {
        wait_for_room(deadline);
        continue;
      }
      bytes.remove_prefix(size);
      progress += size;
      if (progress < kLeastProgressBytes) continue;
      progress = 0;
      deadline = Clock::now() + settings_.client_timeout;
    }
  }

  const ServerSettings& settings_;
  beast::flat_buffer input_;
  /// Of the latest request.
  std::optional<Parser> parser_;
  Clock::time_point request_deadline_;
  bool keeps_alive_ = true;
  bool is_chunked_ = true;
  bool is_head_ = false;
  bool has_unread_input_ = false;
};

Connection::Connection(Socket socket, const ServerSettings& settings)
    : exchange_(std::make_unique<Exchange>(std::move(socket), settings)) {}
Connection::~Connection() = default;

const Connection::Socket& Connection::socket() const { return exchange_->socket; }
std::optional<Request> Connection::next_request() { return exchange_->next_request(); }
std::string Connection::read_body() { return exchange_->read_body(); }
bool Connection::has_client_left() const { return exchange_->has_client_left(); }
void Connection::set_deadline(Clock::time_point deadline) { exchange_->response_deadline = deadline; }
void Connection::add_header(std::string name, std::string value) { exchange_->head.insert(name, value); }
bool Connection::has_begun_response() const { return exchange_->state != Exchange::State::Awaited; }

void Connection::respond(int status, std::string_view content_type, std::string_view body) {
  exchange_->respond(status, content_type, body);
}

void Connection::stream(std::string_view content_type, std::string_view piece, bool is_last) {
  exchange_->stream(content_type, piece, is_last);
}

}  // namespace weft::server
