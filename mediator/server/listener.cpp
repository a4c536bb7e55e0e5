#include "mediator/server/listener.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "weft/error.h"

namespace weft::server {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kTick{100};
/// For a cancelled query to tell its client why.
constexpr std::chrono::seconds kGrace{1};
constexpr size_t kMostTurnedAway = 256;
/// With more than this waiting in the kernel, a client that reads slowly but steadily would look stalled.
constexpr int kUnsentBytes = 256 << 10;
constexpr std::string_view kTooManyClients =
    "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
    "the server has its 'max_connections'; try again shortly\n";

void set_option(int socket, int level, int name, int value) { setsockopt(socket, level, name, &value, sizeof value); }

int listen_on(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (host.empty() || host.find('/') != std::string::npos || error != std::errc() || *end != '\0') {
    throw InputError(fmt::format("the address to listen on is HOST:PORT, such as 127.0.0.1:7878, not '{}'", address));
  }
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found)) {
    throw InputError(fmt::format("cannot listen on {}: {}", address, gai_strerror(failure)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> release(found, freeaddrinfo);
  const int listening = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  set_option(listening, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(listening, found->ai_addr, found->ai_addrlen) == 0 && listen(listening, SOMAXCONN) == 0) return listening;
  const std::string cause = std::strerror(errno);
  close(listening);
  throw Error(fmt::format("cannot listen on {}: {}; choose another address with --listen", address, cause));
}

/// `end` is getsockname or getpeername.
std::string address_of(int socket, int (*end)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  end(socket, address, &size);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  return fmt::format(fmt::runtime(storage.ss_family == AF_INET6 ? "[{}]:{}" : "{}:{}"), host.data(), port.data());
}

}  // namespace

void Listener::Descriptor::close() {
  if (number_ >= 0) ::close(number_);
  number_ = -1;
}

Listener::Listener(const ServerSettings& settings, Handler handler, std::function<void()> on_turning_away)
    : settings_(settings),
      handler_(std::move(handler)),
      on_turning_away_(std::move(on_turning_away)),
      listening_(listen_on(settings.listen)),
      draining_(eventfd(0, EFD_CLOEXEC)),
      client_ended_(eventfd(0, EFD_CLOEXEC)) {}

std::string Listener::address() const { return address_of(listening_.get(), getsockname); }

bool Listener::run(int signals) {
  while (!step(signals)) {
  }
  listening_.close();
  eventfd_write(draining_.get(), 1);
  wait_for_clients(signals, settings_.drain_timeout);
  const bool is_drained = clients_.empty();
  for (Client& client : clients_) client.stop.request_stop();
  wait_for_clients(signals, kGrace);
  for (const Client& client : clients_) shutdown(client.socket.get(), SHUT_RDWR);
  clients_.clear();
  return is_drained;
}

void Listener::wait_for_clients(int signals, std::chrono::milliseconds patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  while (!clients_.empty() && Clock::now() < deadline && !step(signals)) {
  }
}

bool Listener::step(int signals) {
  std::array<pollfd, 3> events = {
      {{client_ended_.get(), POLLIN, 0}, {listening_.get(), POLLIN, 0}, {signals, POLLIN, 0}}};
  poll(events.data(), events.size(), kTick.count());
  if (eventfd_t count = 0; events[0].revents != 0 && eventfd_read(client_ended_.get(), &count) == 0) {
    clients_.remove_if([](const Client& client) { return client.has_ended.load(); });
  }
  if (events[1].revents != 0) accept_client();
  if (Clock::now() >= next_tick_) {
    next_tick_ = Clock::now() + kTick;
    notice_hang_ups();
    close_turned_away();
  }
  signalfd_siginfo signal{};
  return events[2].revents != 0 && read(signals, &signal, sizeof signal) > 0;
}

void Listener::accept_client() {
  const int socket = accept4(listening_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (socket < 0) {
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(kTick);
    return;
  }
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, kUnsentBytes);
  if (!make_room()) return turn_away(socket);
  Client& client = clients_.emplace_back(socket);
  try {
    client.thread = std::jthread(&Listener::serve, this, std::ref(client), address_of(socket, getpeername));
  } catch (const std::system_error&) {
    // The system has no thread to spare, which is one more way of being full.
    turn_away(client.socket.release());
    clients_.pop_back();
  }
}

bool Listener::make_room() {
  using enum Connection::Activity;
  if (clients_.size() < settings_.max_connections) return true;
  const auto stays = [](const Client& client) { return !client.has_ended && client.activity != Evicted; };
  if (std::cmp_less(std::ranges::count_if(clients_, stays), settings_.max_connections)) return true;
  for (Client& client : clients_) {
    Connection::Activity idle = Idle;
    if (!client.activity.compare_exchange_strong(idle, Evicted)) continue;
    shutdown(client.socket.get(), SHUT_RD);
    return true;
  }
  return false;
}

void Listener::turn_away(int socket) {
  on_turning_away_();
  send(socket, kTooManyClients.data(), kTooManyClients.size(), MSG_NOSIGNAL);
  shutdown(socket, SHUT_WR);
  if (turned_away_.size() >= kMostTurnedAway) close_turned_away();
  if (turned_away_.size() >= kMostTurnedAway) turned_away_.pop_front();
  turned_away_.emplace_back(socket, Clock::now() + kLinger);
}

void Listener::close_turned_away() {
  turned_away_.remove_if([](const TurnedAway& client) {
    const ssize_t size = recv(client.socket.get(), nullptr, INT32_MAX, MSG_TRUNC);
    return size == 0 || (size < 0 && errno != EAGAIN) || Clock::now() > client.deadline;
  });
}

void Listener::serve(Client& client, std::string peer) {
  {
    Connection connection(
        {client.socket.get(), std::move(peer), draining_.get(), client.stop.get_token(), &client.activity}, settings_);
    handler_(connection);
  }
  client.has_ended = true;
  eventfd_write(client_ended_.get(), 1);
}

// A client's own thread cannot see it leave while that waits for a query.
void Listener::notice_hang_ups() {
  std::vector<pollfd> events;
  events.reserve(clients_.size());
  for (const Client& client : clients_) events.push_back({client.socket.get(), POLLRDHUP, 0});
  poll(events.data(), events.size(), 0);
  for (auto event = events.begin(); Client & client : clients_) {
    if ((event++)->revents != 0) client.stop.request_stop();
  }
}

}  // namespace weft::server
