#include "store/alerts.hpp"

#include "core/text.hpp"
#include "store/schema.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {

health::ChannelState read_channel(pg::Session& session, const std::string& channel) {
  health::ChannelState state;
  for (const pg::Row& row : session.transact({{sql::read_channel, {{"channel", channel}}}})) {
    state.round = row.integer("round");
    state.seen_at = row.time("seen_at");
    if (row.maybe_text("task"))
      state.told[row.text("task")] = {row.text("task"), row.text("health"), row.integer("failures"),
                                      row.time("told_at")};
  }
  const std::optional<pg::Rows> verdicts =
      transact_with(session, SchemaLevel::v0_3, {{sql::read_verdicts, {{"channel", channel}}}});
  state.keeps_verdicts = verdicts.has_value();
  for (const pg::Row& row : verdicts.value_or(pg::Rows{})) {
    health::Told& told = state.told[row.text("task")];
    told.task = row.text("task");
    told.verdict = row.text("health");
  }
  return state;
}

std::map<std::string, health::Failures> read_failures(pg::Session& session,
                                                      const std::vector<std::string>& tasks,
                                                      std::int64_t depth) {
  std::map<std::string, health::Failures> all;
  if (tasks.empty()) return all;
  for (const pg::Row& row :
       session.transact({{sql::read_failures, {{"tasks", tasks}, {"depth", depth}}}})) {
    health::Failures& failures =
        all[row.text("name")] = {{row.text("outcome"), row.maybe_integer("exit_code")},
                                 row.text("host"),
                                 row.time("ended_at")};
    for (const std::string& ending : split(row.text("recent"), ' ')) {
      const std::vector<std::string> parts = split(ending, '/');
      failures.recent.push_back({parts.front(), parse_integer(parts.back())});
    }
  }
  return all;
}

void post_news(pg::Session& session, const std::string& channel, const health::ChannelState& seen,
               const health::News& news) {
  using pg::column;
  const pg::Values values{{"verdicts", column(news.told, &health::Told::verdict)},
                          {"channel", channel},
                          {"round", seen.round},
                          {"gone", news.gone},
                          {"told_tasks", column(news.told, &health::Told::task)},
                          {"told_healths", column(news.told, &health::Told::health)},
                          {"told_failures", column(news.told, &health::Told::failures)},
                          {"told_times", column(news.told, &health::Told::at)},
                          {"tasks", column(news.alerts, &health::Alert::task)},
                          {"healths", column(news.alerts, &health::Alert::health)},
                          {"previous", column(news.alerts, &health::Alert::previous)},
                          {"times", column(news.alerts, &health::Alert::since)},
                          {"hosts", column(news.alerts, &health::Alert::host)},
                          {"exit_codes", column(news.alerts, &health::Alert::exit_code)},
                          {"texts", column(news.alerts, &health::Alert::text)}};
  std::vector<pg::Query> queries{{sql::post_alerts, values}};
  if (seen.keeps_verdicts) queries.push_back({sql::post_verdicts, values});
  session.transact(queries);
}

std::int64_t drop_old_alerts(pg::Session& session, const std::string& channel, Duration retention) {
  return std::ssize(
      session.transact({{sql::drop_old_alerts, {{"channel", channel}, {"retention", retention}}}}));
}

std::vector<health::Alert> read_due_alerts(pg::Session& session, const std::string& channel,
                                           std::int64_t limit) {
  std::vector<health::Alert> alerts;
  for (const pg::Row& row :
       session.transact({{sql::due_alerts, {{"channel", channel}, {"limit", limit}}}})) {
    alerts.push_back({row.text("task"), row.text("health"), row.text("previous"), row.time("since"),
                      row.text("host"), row.maybe_integer("exit_code"), row.text("text"),
                      row.integer("round"), row.integer("place")});
  }
  return alerts;
}

Undelivered count_undelivered(pg::Session& session, const std::string& channel) {
  const pg::Row row = session.transact({{sql::undelivered_alerts, {{"channel", channel}}}}).at(0);
  return {row.integer("alerts"), row.maybe_time("paused_until")};
}

void drop_alerts(pg::Session& session, const std::string& channel, const health::Alert& last) {
  session.transact(
      {{sql::drop_alerts, {{"channel", channel}, {"round", last.round}, {"place", last.place}}}});
}

void pause_channel(pg::Session& session, const std::string& channel, Duration pause) {
  session.transact({{sql::pause_channel, {{"channel", channel}, {"pause", pause}}}});
}

}  // namespace pgsolo::store
