// What the commands that steer have in common.
#pragma once

#include <string>

#include "core/names.hpp"
#include "pg/session.hpp"

namespace pgsolo::cli {

/// "ann@laptop".
std::string who_am_i();

/// Throws BadInput, with `otherwise` at its end, unless the task is known.
void require_task(pg::Session& session, const TaskName& task, std::string_view otherwise = "");

/// For `pgsolo events`.
void record_act(pg::Session& session, const std::string& task, const std::string& kind,
                const std::string& detail);

}  // namespace pgsolo::cli
