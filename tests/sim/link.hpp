// The way from a launcher to the database, with all that can happen on it.
#pragma once

#include "sim/cluster.hpp"

namespace pgsolo::sim {

/// A host: its clock, and its network.
struct Machine {
  std::string name;
  /// How much its clock gains, in millionths.
  std::int64_t drift = 0;
  Instant booted{};

  /// Until then nothing gets through, and what was sent arrives afterwards.
  Time cut_until{0};
  /// One in this many messages meets a random mishap. 0 for none.
  std::uint64_t noise = 0;

  enum class Mishap {
    lose_message,
    lose_answer,
    delay_message,
    delay_answer,
    /// The connection breaks at once, and the message arrives after the delay all the same.
    stray_message,
    /// A claim looks for freezes at once, and then waits for a lock. Other calls are not held up.
    slow_claim,
  };
  /// In the order of `Mishap`, as scripts have them.
  static inline const std::vector<std::string> mishap_names{"lose-message",  "lose-answer",
                                                            "delay-message", "delay-answer",
                                                            "stray-message", "slow-claim"};
  struct Ambush {
    Mishap mishap = Mishap::lose_answer;
    /// The transaction's name. Empty for any write.
    std::string target;
    Duration delay{0};
  };
  /// Each strikes once, when those before it have.
  std::deque<Ambush> ambushes;

  /// A fault that is aimed at the gap between one write and the next.
  struct Trap {
    /// As for an ambush.
    std::string target;
    std::function<void()> before_commit;
    std::function<void()> after_commit;
  };
  /// It strikes once.
  std::optional<Trap> trap;

  [[nodiscard]] Instant clock(Time time) const;
  /// The first true time at which the clock shows this.
  [[nodiscard]] Time when(Instant instant) const;
};

/// A ledger whose calls take time, and may fail. It must outlive the loop's last step.
class Link : public MemoryLedger {
 public:
  /// `client` is how the ids of its runs start.
  Link(Loop& loop, Cluster& cluster, Machine& machine, Fiber& fiber, std::string client,
       const protocol::Request& request);

  void set_interrupted(bool interrupted);

  /// The server ends the session, or a NAT forgets it.
  void terminate();
  void forget();

  bool connect() override;
  void disconnect() override;
  [[nodiscard]] bool connected() const override { return session_ != nullptr; }
  [[nodiscard]] std::optional<WallTime> first_contact() const override { return first_contact_; }
  [[nodiscard]] bool interrupted() const override { return interrupted_; }
  void set_limit(Instant deadline, bool interruptible) override;
  void wait(Instant until) override;
  bool crowded() override { return cluster_.crowded(); }
  void listen() override { listen_for_items(""); }
  void listen_for_items(const std::string& key) override;

 private:
  struct Call;
  void execute(Transaction transaction) override;
  std::optional<Machine::Ambush> mishap_for(const Transaction& transaction);
  void deliver(const std::shared_ptr<Call>& call);
  void commit(const std::shared_ptr<Call>& call, Server& server,
              std::optional<WallTime> freeze_seen);
  void answer(const std::shared_ptr<Call>& call, const char* error);
  void travel(Duration delay, std::function<void()> arrive);
  bool await(Duration timeout, const std::function<bool()>& condition);
  [[noreturn]] void give_up(const char* cause);

  Loop& loop_;
  Cluster& cluster_;
  Machine& machine_;
  Fiber& fiber_;
  std::string client_;
  const protocol::Request& request_;
  std::shared_ptr<Session> session_;
  std::optional<WallTime> first_contact_;
  Time limit_ = Time::max();
  bool interruptible_ = false;
  bool interrupted_ = false;
  bool has_news_ = false;
};

}  // namespace pgsolo::sim
