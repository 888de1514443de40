// When tasks should run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/expectation.hpp"
#include "health/records.hpp"
#include "store/ledger.hpp"

namespace pgsolo::store {

/// Those in force, of one task or of all. Empty if the schema or the role's rights hide them.
std::optional<std::vector<health::Schedule>> read_schedules(pg::Session& session,
                                                            const std::optional<TaskName>& task);

/// For a launcher. Returns what `Ledger::annotate` does.
bool record_expectation(Ledger& ledger, const TaskName& task, const Expectation& expectation,
                        const std::string& host);

/// Notes that the task has needed no run up to now, or up to its `firing` if that is later.
void excuse(Ledger& ledger, const TaskName& task, std::optional<WallTime> firing);

}  // namespace pgsolo::store
