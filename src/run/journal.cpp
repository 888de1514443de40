#include "run/journal.hpp"

#include "core/text.hpp"
#include "os/clock.hpp"
#include "store/schedules.hpp"

namespace pgsolo::run {
namespace {

void note_expectation(store::Ledger& ledger, const protocol::Request& request,
                      const Expectation& expectation) {
  // --per and lead need no addition, so only --expect and --description are worth a warning.
  if (!store::record_expectation(ledger, request.task, expectation, request.owner.host) &&
      (expectation.kind == Expectation::Kind::firings || !expectation.description.empty())) {
    ledger.session().reporter().warn(
        "schema",
        fmt::format(
            "the schedule and the description are not recorded; as the schema's owner, run: {}",
            pg::grant_command(ledger.session().server())));
  }
}

}  // namespace

void write_journal(store::Ledger& ledger, const protocol::Request& request,
                   const std::optional<Expectation>& expectation,
                   const std::optional<protocol::OnceKey>& once,
                   const protocol::Acquired& acquired) {
  if (!ledger.connected()) return;
  const auto* refusal = std::get_if<protocol::Refusal>(&acquired);
  // A lease that has been granted is running down meanwhile.
  ledger.set_limit(os::now() + (refusal != nullptr ? request.terms.statement_timeout()
                                                   : request.terms.lease / 4),
                   true);
  const std::optional<std::string> cause = protocol::failure_of([&] {
    if (expectation) note_expectation(ledger, request, *expectation);
    if (refusal != nullptr && std::holds_alternative<protocol::refusal::QuerySaysDone>(*refusal))
      store::excuse(ledger, request.task,
                    once && once->period_end ? parse_utc(once->text) : std::nullopt);
  });
  if (cause && !ledger.interrupted())
    ledger.session().reporter().warn("unrecorded",
                                     "a note for pgsolo status could not be recorded: " + *cause);
}

}  // namespace pgsolo::run
