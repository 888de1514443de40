#include "support/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/family.hpp"
#include "os/process.hpp"
#include "os/spawn.hpp"

namespace pgsolo::test {
namespace {

void redirect(const std::string& path, int flags, int target) {
  const int fd = ::open(path.c_str(), flags);
  ::dup2(fd, target);
}

char state_of(pid_t pid) {
  const std::string stat = read_text(fmt::format("/proc/{}/stat", pid));
  return stat.empty() ? 'Z' : stat.at(stat.rfind(')') + 2);
}

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Ours with these changes, and with nothing that could lead to a server that isn't the test's.
Words environment_with(const Words& changes) {
  Words variables;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string variable = *each;
    if (!variable.starts_with("PG") && !variable.starts_with("TZ=") &&
        !variable.starts_with("NO_COLOR="))
      variables.push_back(variable);
  }
  // ASan's allocator reads the clock for this, and deadlocks in a libfaketime that is allocating.
  const std::string no_release = "ASAN_OPTIONS=allocator_release_to_os_interval_ms=-1";
  for (const std::string& change :
       Words{"PGSOLO_CONFIG=/dev/null", "PGHOST=/nonexistent", no_release} + changes) {
    const std::string name = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables,
                  [&name](const std::string& variable) { return variable.starts_with(name); });
    if (contains(change, "=")) variables.push_back(change);
  }
  return variables;
}

}  // namespace

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

void await(const std::string& what, const std::function<bool()>& condition, Duration limit) {
  const Instant until = os::now() + limit;
  for (Duration pause = 1ms; !condition(); pause = std::min<Duration>(2 * pause, 16ms)) {
    if (os::now() > until) throw std::runtime_error("waited in vain for " + what);
    let_pass(pause);
  }
}

void let_pass(Duration duration) { os::wait_readable({}, os::now() + duration); }

std::string read_text(const Path& path) {
  const os::Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? os::read_all(file.get(), std::size_t{1} << 30U).value_or("") : "";
}

void write_text(const Path& path, const std::string& text) {
  const os::Fd file(os::check(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644),
                              path.c_str()));
  os::write_all(file.get(), text);
}

Words lines_of(const std::string& text) {
  Words lines = split(text, '\n');
  lines.pop_back();
  return lines;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size())
    ++count;
  return count;
}

std::string tested_program() {
  return std::filesystem::absolute(os::environment("PGSOLO_TESTED").value_or(PGSOLO_PROGRAM));
}

Path test_root() {
  Path root =
      os::environment("PGSOLO_TEST_ROOT").value_or(fmt::format("/tmp/pgsolo-test-{}", ::geteuid()));
  std::filesystem::create_directories(root);
  return root;
}

Scratch::Scratch() {
  std::string pattern = test_root() / "XXXXXX";
  os::check(::mkdtemp(pattern.data()) == nullptr ? -1 : 0, "mkdtemp");
  path_ = pattern;
  std::filesystem::permissions(path_, std::filesystem::perms::all);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const Launch& launch) {
  const std::array<std::string, 3> streams{files_ / "in", files_ / "out", files_ / "err"};
  for (const std::string& stream : streams)
    write_text(stream, stream == streams[0] ? launch.input : "");
  const std::optional<os::Account> nobody =
      launch.unprivileged && ::geteuid() == 0 ? os::find_account("nobody") : std::nullopt;
  // Other threads may hold the allocator's lock, so the child mustn't allocate.
  Words arguments = launch.arguments;
  Words variables = environment_with(launch.variables);
  const std::vector<char*> argv = pointers_to(arguments);
  std::vector<char*> envp = pointers_to(variables);
  pid_ = os::fork_child([&] {
    ::setsid();
    redirect(streams[0], O_RDONLY, STDIN_FILENO);
    redirect(streams[1], O_WRONLY | O_APPEND, STDOUT_FILENO);
    redirect(streams[2], O_WRONLY | O_APPEND, STDERR_FILENO);
    ::closefrom(3);
    if (nobody && (::setgroups(0, nullptr) < 0 || ::setgid(nobody->gid) < 0 ||
                   ::setuid(nobody->uid) < 0 || ::chdir("/") < 0))
      return 126;
    ::prctl(PR_SET_PDEATHSIG, launch.parting_signal);
    const sigset_t all = os::all_signals();
    ::sigprocmask(SIG_UNBLOCK, &all, nullptr);
    for (int number = 1; number < SIGSYS; ++number) ::signal(number, SIG_DFL);
    if (launch.prepare) launch.prepare();
    environ = envp.data();
    ::execvp(argv.front(), argv.data());
    return 127;
  });
}

Process::~Process() {
  if (!running()) return;
  ::kill(pid_, SIGKILL);
  os::reap(pid_, never);
}

bool Process::running() {
  int status = 0;
  if (!status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  return !status_;
}

void Process::signal(int number) {
  if (running()) ::kill(pid_, number);
}

Exit Process::wait(Duration limit) {
  try {
    await(
        "a process to end", [this] { return !running(); }, limit);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}; it wrote:\n{}{}", error.what(), out(), err()));
  }
  const int status = status_.value_or(0);
  return {os::shell_code(status), WIFSIGNALED(status), out(), err()};
}

Exit Process::end_with(int number) {
  signal(number);
  return wait();
}

void Process::await_output(const std::string& text, std::size_t times) const {
  try {
    await(in_quotes(text), [&] { return occurrences(out() + err(), text) >= times; });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} in:\n{}{}", error.what(), out(), err()));
  }
}

Exit execute(const Launch& launch) { return Process(launch).wait(); }

std::string must_run(const Launch& launch, Duration limit) {
  const Exit exit = Process(launch).wait(limit);
  if (exit.code != 0)
    throw std::runtime_error(fmt::format("{} exited with {}:\n{}{}", join(launch.arguments, " "),
                                         exit.code, exit.out, exit.err));
  return exit.out;
}

bool alive(pid_t pid) { return state_of(pid) != 'Z' && state_of(pid) != 'X'; }

std::vector<pid_t> children_of(pid_t pid) {
  std::vector<pid_t> children;
  for (const os::Process& process : os::Family().descendants()) {
    if (process.parent == pid) children.push_back(process.pid);
  }
  return children;
}

void await_state(pid_t pid, char state) {
  await(fmt::format("process {} to be in state {}", pid, state),
        [=] { return state_of(pid) == state; });
}

}  // namespace pgsolo::test
