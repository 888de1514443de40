#pragma once

#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "support/servers.hpp"

namespace pgsolo::test {

/// The path from one host to a server, with faults. While it is cut, it passes nothing on and
/// resets nothing, so each end hears only silence.
class Network {
 public:
  explicit Network(int server_port);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] int port() const { return port_.number(); }
  [[nodiscard]] std::string url() const { return url_for({port()}); }

  void cut();

  /// What was held up arrives late, as it would by retransmission.
  void heal();

  /// The open connections go silent for good, and new ones work.
  void forget_connections();

  enum class Mishap {
    lose_answer,   ///< the server gets the message, and the client a closed connection
    lose_message,  ///< the client gets a closed connection, and the server nothing
    cut_after,     ///< the server gets the message, and the path is then cut
  };

  /// Strikes once, at the next message from a client that has this text.
  void ambush(const std::string& text, Mishap mishap);
  [[nodiscard]] bool ambush_pending() const;

 private:
  struct Flow {
    os::Fd client;
    os::Fd server;
    bool forgotten = false;
    bool drop_answer = false;
  };
  void serve();
  void accept();
  bool pass(Flow& flow, bool from_client);

  int server_port_;
  Port port_;
  mutable std::mutex mutex_;
  std::list<Flow> flows_;
  std::string trigger_;
  Mishap mishap_ = Mishap::lose_answer;
  bool cut_ = false;
  os::Event quit_;
  std::thread thread_;
};

}  // namespace pgsolo::test
