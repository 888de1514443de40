#include "web/site.hpp"

#include "core/text.hpp"
#include "report/json.hpp"
#include "report/log.hpp"
#include "report/text.hpp"
#include "web/queries.hpp"

namespace pgsolo::web {
namespace {

constexpr std::string_view json_type = "application/json";

std::string status_document(const Address& address, const Settings& settings,
                            pg::Session& session) {
  const Filter filter =
      Filter::from(address.flag("failed") ? address.with("health", "trouble") : address);
  report::Fleet fleet = report::assess(read_status(session, settings, task_in(address, settings)));
  std::erase_if(fleet.tasks, [&filter](const report::Task& task) {
    return !filter.covers(task) || !filter.takes(task.health);
  });
  return report::status_json(fleet);
}

}  // namespace

std::optional<Response> Site::answer_at_once(const Address& address) const {
  if (contains({"metrics", "api/status", "api/history"}, address.page)) return std::nullopt;
  return problem(address, Code::not_found, "there is no such page");
}

Response Site::answer(const Address& address, pg::Session& session) {
  if (address.page == "metrics") {
    return {.type = "text/plain; version=0.0.4; charset=utf-8",
            .body = report::metrics_text(
                report::assess(store::read_status(session, std::nullopt, settings_.prefix)))};
  }
  if (address.page == "api/status")
    return {.type = json_type, .body = status_document(address, settings_, session)};
  return {
      .type = json_type,
      .body = report::history_json(store::read_history(session, selection_in(address, settings_)))};
}

Response Site::problem(const Address& address, Code code, const std::string& message) const {
  const std::string safe = printable(report::redact(message));
  if (address.page.starts_with("api/"))
    return {code, json_type, fmt::format("{{\"error\": {}}}\n", report::json_string(safe))};
  return Response::text(code, safe);
}

}  // namespace pgsolo::web
