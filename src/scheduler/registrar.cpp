#include "scheduler/registrar.hpp"

#include <csignal>

#include "core/backoff.hpp"
#include "core/text.hpp"
#include "os/clock.hpp"
#include "os/host.hpp"
#include "os/signals.hpp"
#include "pg/errors.hpp"
#include "scheduler/review.hpp"
#include "store/events.hpp"
#include "store/ledger.hpp"

namespace pgsolo::scheduler {
namespace {

using namespace std::chrono_literals;

class Registrar {
 public:
  Registrar(const service::Setting& setting, const Schedule& schedule, const Skips& skips,
            const Errand& errand)
      : schedule_(schedule),
        skips_(skips),
        errand_(errand),
        log_(setting.log),
        // Connecting as a run would gives the warnings about the set-up, once for all firings.
        ledger_({setting.target,
                 {.access = schedule.pooled ? pg::Access::write : pg::Access::pinned,
                  .label = "(cron)",
                  .terms = schedule.terms},
                 setting.log}) {
    ledger_.set_interrupt(quit_.fd());
  }

  void run() {
    Backoff retries(100ms, std::min<Duration>(5s, schedule_.terms.renewal_interval()));
    while (!ledger_.interrupted()) {
      ledger_.set_limit(never, true);
      const bool served = attempt([this] { serve(); });
      if (served) retries.reset();
      ledger_.wait(os::now() + (served ? std::min<Duration>(1s, schedule_.terms.renewal_interval())
                                       : retries.next(os::random64())));
    }
    if (!ledger_.first_contact()) return;
    ledger_.set_limit(os::now() + 2s, false);
    // If this fails, the scheduler will show as silent.
    protocol::failure_of([this] { sign_off(); });
  }

 private:
  /// Says what is wrong once, and not at each try.
  bool attempt(const std::function<void()>& work) {
    const auto tell = [this](const Failure& error) {
      const std::string trouble = may_pass(error) ? "outage" : error.what();
      if (ledger_.interrupted() || std::exchange(trouble_, trouble) == trouble) return;
      log_.say(
          may_pass(error) ? Level::state : Level::error,
          fmt::format("{}: {}",
                      may_pass(error) ? "waiting for the database" : "can't record the schedule",
                      error.what()));
    };
    try {
      work();
      trouble_.clear();
      return true;
    } catch (const store::SchemaTooNew&) {
      throw;
    } catch (const Failure& error) {
      tell(error);
    } catch (const pg::SqlError& error) {
      tell(pg::explain(error));
    }
    recorded_ = false;
    next_beat_at_ = {};
    return false;
  }

  void serve() {
    if (os::now() >= next_beat_at_) beat();
    record_skips();
    if (recorded_) pass_on_triggers();
  }

  void pass_on_triggers() {
    ledger_.connect();
    ledger_.session().listen(store::trigger_channel);
    for (const auto& [job, id] : store::read_open_triggers(ledger_.session())) {
      if (std::exchange(triggers_[job], id) != id) errand_.on_trigger(job, id);
    }
  }

  void record_skips() {
    if (unrecorded_.empty()) unrecorded_ = skips_.take();
    for (; !unrecorded_.empty(); unrecorded_ = skips_.take()) record(unrecorded_);
  }

  void record(const std::vector<Skip>& skips) {
    std::vector<pg::Query> queries;
    for (const Skip& skip : skips) {
      const std::string key = format_utc(skip.firing);
      const store::Event event{skip.task, "skipped", schedule_.roster.scheduler.host,
                               fmt::format("for {}: {}", key, skip.reason), skip.firing};
      for (pg::Query& query : store::recording_skip(event, key, skip.retention))
        queries.push_back(std::move(query));
    }
    ledger_.connect();
    store::transact_with(ledger_.session(), store::SchemaLevel::v0_2, queries);
  }

  void beat() {
    next_beat_at_ = os::now() + schedule_.terms.renewal_interval();
    ledger_.connect();
    pg::Session& session = ledger_.session();
    if (recorded_ && store::keep_scheduler(session, schedule_.roster)) return;

    store::ensure_schema(session);
    ledger_.upgrade_schema();
    recorded_ = store::record_roster(session, schedule_.roster, errand_.arrives && !arrived_);
    if (recorded_ && !std::exchange(arrived_, true)) bury_predecessors();
    if (!registered_ && errand_.review_up_to)
      review_schedule(session, schedule_, *errand_.review_up_to, errand_.on_missed,
                      [this](const std::vector<Skip>& skips) { record(skips); });
    if (!std::exchange(registered_, true)) errand_.on_registered();
    if (!recorded_) ledger_.disconnect();
  }

  /// A scheduler that was killed and has been started again is not missing. One that is taken for
  /// dead by mistake, in another container of this name, records itself again.
  void bury_predecessors() {
    const health::Scheduler& own = schedule_.roster.scheduler;
    std::vector<health::Scheduler> dead;
    for (const health::Scheduler& other : store::read_schedulers(ledger_.session(), own.prefix)) {
      if (other.id == own.id || other.host != own.host || other.path != own.path) continue;
      if (other.pid == own.pid || (::kill(static_cast<pid_t>(other.pid), 0) < 0 && errno == ESRCH))
        dead.push_back(other);
    }
    store::bury_schedulers(ledger_.session(), schedule_.roster, dead);
  }

  void sign_off() {
    record_skips();
    ledger_.connect();
    store::sign_off(ledger_.session(), schedule_.roster);
  }

  const Schedule& schedule_;
  const Skips& skips_;
  const Errand& errand_;
  report::Log& log_;
  os::SignalQueue quit_{{SIGTERM}};
  store::Ledger ledger_;
  /// Taken from `skips_`, and not yet recorded.
  std::vector<Skip> unrecorded_;
  /// The last that was passed on for each job.
  std::map<std::string, store::TriggerId> triggers_;
  Instant next_beat_at_;
  std::string trouble_;
  /// Whether the database has the roster now, and whether it ever had.
  bool recorded_ = false;
  bool arrived_ = false;
  bool registered_ = false;
};

}  // namespace

void run_registrar(const service::Setting& setting, const Schedule& schedule, const Skips& skips,
                   const Errand& errand) {
  Registrar(setting, schedule, skips, errand).run();
}

}  // namespace pgsolo::scheduler
