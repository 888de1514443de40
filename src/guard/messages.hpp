#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "core/names.hpp"
#include "core/outcome.hpp"
#include "core/time.hpp"

namespace pgsolo::guard {

/// What a guard calls its process, so that `killall pgsolo` leaves it to clean up.
inline constexpr const char* process_name = "pgsolo-guard";

/// What a guard sends to the guard of a nested run in place of TERM.
inline int nested_stop_signal() { return SIGRTMAX - 1; }

/// KILL is repeated this often. A process that outlasts it for a while is reported as stuck, and
/// is then tried less often.
inline constexpr Duration rescan_interval = std::chrono::milliseconds{10};
inline constexpr Duration stuck_after = std::chrono::seconds{2};
inline constexpr Duration stuck_interval = std::chrono::milliseconds{500};

/// Why the guard ended a command.
enum class Cause {
  none,
  timeout,
  unhealthy,  ///< `--health` has failed
  lease,      ///< the deadline passed, or the launcher learned that the lease is gone
  request,    ///< `pgsolo stop`
  enclosing,  ///< the run that this one is nested in is being stopped
  orphaned,   ///< the launcher or the guard died
};

/// How a command ended. When the launcher has this, no process that had to end is alive.
struct Ending {
  Cause cause = Cause::none;
  /// As from waitpid. Empty if the guard died first.
  std::optional<int> status;
  /// The errno that kept the command from starting, or 0.
  int exec_error = 0;
  /// Whether processes of this run live on, by permission.
  bool survivors = false;
};

Result result_of(const Ending& ending);

enum class Kind {
  // From the launcher.
  prepare,       ///< fork the next command's process; the text is the run's id
  start,         ///< let it exec; the text has its variables, one a line
  extend,        ///< a later deadline
  signal,        ///< pass `number` to the command
  signal_group,  ///< pass `number` to its process group
  stop,          ///< end the tree, for `ending.cause`
  hurry,         ///< kill the tree if it is still there after the grace
  settled,       ///< the ledger needs nothing more for this run
  // From the guard.
  ready,      ///< `number` is the prepared process
  failed,     ///< it can't go on, for the errno `number`, and exits
  suspended,  ///< the command was stopped by signal `number`
  swept,      ///< the processes named in the text outlived the command, and are being ended
  stuck,      ///< the processes named in the text outlast KILL
  ended,      ///< the text names the daemons that are left
};

struct Header {
  Kind kind = Kind::settled;
  int number = 0;
  Instant deadline = never;
  Token token = Token::none;
  Ending ending;
};

struct Message {
  Header header;
  std::string text;
};

/// Never blocks: a frozen peer must not hold up the sender. Safe from several threads.
void send(int socket, const Header& header, const std::string& text = "");

/// Waits for a message. Empty once the peer has gone.
std::optional<Message> receive(int socket);

}  // namespace pgsolo::guard
