#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>
#include <utility>

#include "mediator/server/connection.h"

namespace weft::server {

/// Accepts clients, and gives each a thread: reading an answer blocks, and a blocked thread is the back-pressure.
class Listener {
 public:
  using Handler = std::function<void(Connection&)>;

  /// Throws InputError for a malformed address, and Error for one that cannot be had.
  Listener(const ServerSettings& settings, Handler handler, std::function<void()> on_turning_away);

  /// Such as "127.0.0.1:7878", with the port that was chosen if that was 0.
  std::string address() const;
  /// Serves until `signals`, a signalfd, has one to read, and then until the requests under way have ended. False if it
  /// had to cut some off, at the time-out or at a second signal.
  bool run(int signals);

 private:
  class Descriptor {
   public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    ~Descriptor() { close(); }
    int get() const { return number_; }
    void close();
    int release() { return std::exchange(number_, -1); }

   private:
    int number_;
  };

  struct Client {
    explicit Client(int descriptor) : socket(descriptor) {}

    Descriptor socket;
    std::stop_source stop;
    std::atomic<Connection::Activity> activity = Connection::Activity::Busy;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  /// A client that has been sent a 503. It lingers.
  struct TurnedAway {
    TurnedAway(int descriptor, std::chrono::steady_clock::time_point deadline)
        : socket(descriptor), deadline(deadline) {}

    Descriptor socket;
    std::chrono::steady_clock::time_point deadline;
  };

  /// Does what is due within one tick. True if a signal came.
  bool step(int signals);
  void accept_client();
  /// Evicts an idle client if it must.
  bool make_room();
  void turn_away(int socket);
  void close_turned_away();
  void serve(Client& client, std::string peer);
  void notice_hang_ups();
  void wait_for_clients(int signals, std::chrono::milliseconds patience);

  const ServerSettings& settings_;
  Handler handler_;
  std::function<void()> on_turning_away_;
  Descriptor listening_, draining_, client_ended_;
  std::list<Client> clients_;
  std::list<TurnedAway> turned_away_;
  std::chrono::steady_clock::time_point next_tick_;
};

}  // namespace weft::server
