#include "scheduler/scheduler.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/family.hpp"
#include "os/process.hpp"
#include "scheduler/firing.hpp"
#include "scheduler/registrar.hpp"
#include "service/worker_pool.hpp"
#include "store/schema.hpp"

namespace pgsolo::scheduler {
namespace {

using namespace std::chrono_literals;

/// How many launchers may be claiming at once, and how many may keep a connection. The others
/// run on the lease alone, so that neither many jobs nor slow ones use up the server.
constexpr std::ptrdiff_t most_starting = 8;
constexpr std::ptrdiff_t most_attached = 16;

/// How late a firing may be noticed, as after a suspend, and still be run.
constexpr Duration tolerance = 1min;

calendar::Seconds this_second() { return std::chrono::floor<std::chrono::seconds>(os::wall_now()); }

class Scheduler {
 public:
  Scheduler(const service::Setting& setting, const Schedule& schedule,
            std::function<Schedule()> load)
      : setting_(setting),
        source_(schedule.source),
        load_(std::move(load)),
        log_(setting.log),
        pool_(log_) {
    adopt(schedule);
  }

  int run() {
    while (!stopping_ || !pool_.empty() || !due_.empty()) {
      os::wait_readable({signals_.fd(), news_.first.get()}, next_wake_up());
      take_news();
      if (!stopping_) collect_due();
      take_signals();
      start_due();
      if (!stopping_ && !has_registrar() && os::now() >= next_registrar_at_) start_registrar();
      // Other hosts have taken a firing that is being claimed here for run, so it must not be cut
      // short.
      if (stopping_ && !pool_.dismissed() && due_.empty() && starting() == 0) pool_.dismiss();
    }
    dismiss_registrar();
    return shut_out_ ? exit_code::unsafe : exit_code::ok;
  }

 private:
  struct Child {
    std::string job;
    bool brief = false;
    std::optional<Phase> phase;
  };
  struct News {
    pid_t pid = 0;
    Phase phase = Phase::waiting;
    /// For `missed` and `triggered`: the hash of the job's name, and the firing or the trigger.
    std::uint64_t job = 0;
    calendar::Seconds time;
    store::TriggerId trigger = store::TriggerId::none;
  };

  /// For a child to call.
  void send(const News& news) const {
    std::ignore = ::write(news_.second.get(), &news, sizeof news);
  }

  /// In place of the last one, if that is still there. No firing waits for it.
  void start_registrar() {
    if (has_registrar()) ::kill(registrar_, SIGKILL);
    registrar_ = 0;
    next_registrar_at_ = os::now() + 10s;
    const Errand errand{
        arrives_, review_up_to_,
        [this](const Firing& firing) {
          if (firing.entry->catch_up)
            send({::getpid(), Phase::missed, hash64(firing.entry->job.name), firing.time});
        },
        [this](const std::string& job, store::TriggerId id) {
          send({::getpid(), Phase::triggered, hash64(job), {}, id});
        },
        [this] {
          send({::getpid(), Phase::registered});
        }};
    const auto body = [&] {
      try {
        run_registrar(setting_, schedule_, skips_, errand);
        return exit_code::ok;
      } catch (const store::SchemaTooNew& failure) {
        log_.say(Level::error, failure.what());
        send({::getpid(), Phase::shut_out});
        return failure.code();
      }
    };
    try {
      registrar_ = service::WorkerPool(log_).start(body);
      log_.mute_setup_warnings();
    } catch (const std::system_error& error) {
      log_.say(Level::error, fmt::format("can't record the schedule for now: {}", error.what()));
    }
  }

  void dismiss_registrar() {
    if (!has_registrar()) return;
    ::kill(registrar_, SIGTERM);
    for (const Instant until = os::now() + 3s;
         has_registrar() && os::wait_readable({signals_.fd()}, until) >= 0;) {
      signals_.take();
      take_news();
    }
  }

  [[nodiscard]] bool has_registrar() const { return registrar_ != 0 && os::is_child(registrar_); }

  void catch_up(const News& news) {
    const calendar::Seconds now = this_second();
    for (const Firing& next : upcoming_) {
      const Entry& entry = *next.entry;
      if (stopping_ || !entry.catch_up || hash64(entry.job.name) != news.job) continue;
      if (entry.job.expression.latest(now, entry.job.zone) == news.time &&
          now - news.time <= *entry.catch_up)
        due_.push_back({next.entry, news.time});
    }
  }

  void trigger(const News& news) {
    const auto asked_at = std::chrono::floor<std::chrono::seconds>(
        WallTime{Duration{static_cast<std::int64_t>(news.trigger)}});
    for (const Firing& next : upcoming_) {
      if (!stopping_ && hash64(next.entry->job.name) == news.job)
        due_.push_back({next.entry, asked_at, news.trigger});
    }
  }

  void adopt(const Schedule& schedule) {
    const calendar::Seconds now = this_second();
    // Firings up to here have been dealt with under the old schedule.
    const calendar::Seconds from = checked_.value_or(now);
    upcoming_.clear();
    for (const auto& entry : schedule.entries) {
      const calendar::CronJob& job = entry->job;
      upcoming_.push_back({entry, job.expression.next(from, job.zone)});
    }
    if (!checked_) review_up_to_ = now;
    checked_ = from;
    const std::string state =
        fmt::format("scheduling {} from {}", counted(std::ssize(upcoming_), "job"), source_);
    log_.say(Level::state, state);
    os::notify_service_manager(fmt::format("READY=1\nSTATUS={}", printable(state)));
    schedule_ = schedule;
    schedule_.roster.scheduler.id = id_;
    arrives_ = true;
    start_registrar();
  }

  void reload() {
    try {
      if (source_ == "-") throw BadInput("standard input can't be read again");
      const Schedule schedule = load_();
      if (schedule.valid) return adopt(schedule);
    } catch (const Failure& error) {
      log_.say(Level::error, error.what());
    }
    log_.say(Level::error, "the file was not reloaded, and the old schedule stays");
  }

  [[nodiscard]] Instant next_wake_up() const {
    if (!due_.empty() && starting() < most_starting) return {};
    if (stopping_) return never;
    // The wall clock may be stepped meanwhile.
    const WallTime now = os::wall_now();
    Duration pause = 10s;
    for (const Firing& firing : upcoming_) pause = std::min(pause, firing.time - now);
    return os::now() + pause;
  }

  void collect_due() {
    const calendar::Seconds now = this_second();
    // After a small step back, we wait for the clock to catch up. After a large one, that would
    // mean a long silence, and the once-keys stop repeats anyway.
    const bool set_back = checked_ && now < *checked_ - tolerance;
    if (set_back || now > checked_) checked_ = now;
    for (Firing& firing : upcoming_) {
      const calendar::CronJob& job = firing.entry->job;
      if (firing.time <= now) queue(firing, now);
      if (firing.time <= now || set_back) firing.time = job.expression.next(now, job.zone);
    }
  }

  void queue(const Firing& first, calendar::Seconds now) {
    const Entry& entry = *first.entry;
    const Firing latest{first.entry, entry.job.expression.latest(now, entry.job.zone)};
    const bool too_late = now - latest.time > std::max(tolerance, entry.catch_up.value_or(0s));
    if (latest.time != first.time || too_late)
      skips_.add(first,
                 "this host was asleep or frozen, or its clock jumped, until " + format_utc(now));
    if (too_late) return;
    const auto older = std::find_if(due_.begin(), due_.end(), [&entry](const Firing& each) {
      return each.entry->job.name == entry.job.name && !each.triggered();
    });
    if (older == due_.end()) return due_.push_back(latest);
    skips_.add(std::exchange(*older, latest), "it had not started when the next one was due");
  }

  void start_due() {
    while (!due_.empty() && starting() < most_starting) {
      const Firing firing = std::move(due_.front());
      due_.pop_front();
      const std::string& name = firing.entry->job.name;
      if (!firing.triggered() && count([&name](const Child& child) {
                                   return child.job == name && child.phase == Phase::waiting;
                                 }) > 1) {
        skips_.add(firing, "earlier ones are still waiting");
        continue;
      }
      const bool brief = count([](const Child& child) {
                           return !child.brief && child.phase != Phase::done;
                         }) >= most_attached;
      try {
        children_[pool_.start([&] {
          return fire(setting_, firing, brief, skips_, [this](Phase phase) {
            send({::getpid(), phase});
          });
        })] = {name, brief, std::nullopt};
      } catch (const std::system_error& error) {
        skips_.add(firing, error.what());
      }
    }
  }

  void take_news() {
    // A child's last news is there by the time that it can be reaped.
    std::vector<pid_t> gone;
    while (const std::optional<service::WorkerPool::Departure> left = pool_.reap())
      gone.push_back(left->pid);
    for (News news;
         os::readable(news_.first.get()) && ::read(news_.first.get(), &news, sizeof news) > 0;) {
      if (news.phase == Phase::shut_out && !std::exchange(shut_out_, true)) {
        log_.say(
            Level::error,
            "the schema is too new for this pgsolo; stopping once the running jobs have ended");
        stopping_ = true;
        os::notify_service_manager("STOPPING=1");
      }
      if (news.phase == Phase::missed) catch_up(news);
      if (news.phase == Phase::triggered) trigger(news);
      if (news.phase == Phase::registered) {
        review_up_to_.reset();
        arrives_ = arrives_ && news.pid != registrar_;
      }
      const auto child = children_.find(news.pid);
      if (child == children_.end()) continue;
      if (news.phase == Phase::detached) {
        pool_.let_go(news.pid);
        children_.erase(child);
      } else if (news.phase == Phase::dropped_output) {
        log_.warn("log-stalled", fmt::format("{}: dropped some output while nothing read the log",
                                             child->second.job));
      } else {
        child->second.phase = news.phase;
      }
    }
    for (const pid_t pid : gone) children_.erase(pid);
  }

  void take_signals() {
    while (const std::optional<os::Signal> signal = signals_.take()) {
      if (signal->number == SIGCHLD) {
        take_news();
      } else if (signal->number == SIGHUP || signal->number == SIGUSR2) {
        if (!stopping_) reload();
      } else if (!std::exchange(stopping_, true)) {
        log_.say(Level::state,
                 "stopping once the running jobs have ended; a second signal stops them");
        os::notify_service_manager("STOPPING=1");
      } else {
        for (const Firing& firing : std::exchange(due_, {}))
          skips_.add(firing, "the scheduler is stopping");
        if (!pool_.dismissed()) pool_.dismiss();
        pool_.dismiss();
      }
    }
  }

  template <typename Predicate>
  [[nodiscard]] std::ptrdiff_t count(const Predicate& matches) const {
    return std::count_if(children_.begin(), children_.end(),
                         [&matches](const auto& each) { return matches(each.second); });
  }
  [[nodiscard]] std::ptrdiff_t starting() const {
    return count([](const Child& child) { return !child.phase; });
  }

  const service::Setting& setting_;
  std::string source_;
  std::function<Schedule()> load_;
  report::Log& log_;
  os::SignalQueue signals_{{SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGUSR2, SIGCHLD}};
  std::pair<os::Fd, os::Fd> news_ = os::make_pipe();
  Skips skips_{log_};
  service::WorkerPool pool_;
  std::string id_ = to_hex(os::random64());
  Schedule schedule_;
  pid_t registrar_ = 0;
  Instant next_registrar_at_;
  /// What the next registrar has yet to do.
  bool arrives_ = true;
  std::optional<calendar::Seconds> review_up_to_;
  std::vector<Firing> upcoming_;
  std::deque<Firing> due_;
  std::map<pid_t, Child> children_;
  std::optional<calendar::Seconds> checked_;
  bool stopping_ = false;
  bool shut_out_ = false;
};

}  // namespace

int run_scheduler(const service::Setting& setting, const Schedule& schedule,
                  const std::function<Schedule()>& load) {
  // It refuses now, and not at each firing.
  std::ignore = os::Family();
  setting.log.show_states();
  return Scheduler(setting, schedule, load).run();
}

}  // namespace pgsolo::scheduler
