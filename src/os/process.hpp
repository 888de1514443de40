#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "core/time.hpp"

namespace pgsolo::os {

bool has_children();

/// Whether `pid` is a child that hasn't been reaped, and so is safe to signal.
bool is_child(pid_t pid);

/// Makes orphaned descendants children of this process, so that none can slip away.
void become_subreaper();

struct ChildEvent {
  pid_t pid = 0;
  /// As from waitpid.
  int status = 0;
};

/// Collects one child that has ended or stopped, without waiting. Another thread's children are
/// left for that thread.
std::optional<ChildEvent> next_child_event();

/// Waits for one child to end. Returns false if it hasn't by that time, as even KILL may not end
/// it.
bool reap(pid_t pid, Instant until);

/// The exit code that a shell would show for a wait status.
int shell_code(int status);

/// Runs `body` in a forked child, which exits with its result and runs no destructor of the parent.
pid_t fork_child(const std::function<int()>& body);

/// Has this process killed when `parent`, which forked it, dies.
void die_with(pid_t parent);
void outlive_parent();

/// Exits at once. No static destructor runs under a thread that is still connecting, and none
/// can crash and replace the code.
[[noreturn]] void exit_now(int code);

}  // namespace pgsolo::os
