#include "store/locks.hpp"

#include <algorithm>
#include <tuple>

#include "core/text.hpp"
#include "pg/errors.hpp"
#include "store/ledger.hpp"
#include "store/sql.hpp"

namespace pgsolo::store {
namespace {

using protocol::LockHolder;

/// pg_locks shows a key as two unsigned halves.
std::string decode_key(const pg::Row& row) {
  const auto high = static_cast<std::uint32_t>(row.integer("classid"));
  const auto low = static_cast<std::uint32_t>(row.integer("objid"));
  if (row.integer("objsubid") == 2)
    return fmt::format("{},{}", static_cast<std::int32_t>(high), static_cast<std::int32_t>(low));
  return std::to_string(static_cast<std::int64_t>(std::uint64_t{high} << 32U | low));
}

}  // namespace

std::vector<AdvisoryLock> read_advisory_locks(pg::Session& session) {
  std::vector<AdvisoryLock> locks;
  for (const pg::Row& row : session.transact({{sql::advisory_locks}})) {
    const std::string application = row.text("application_name");
    AdvisoryLock& lock = locks.emplace_back(
        AdvisoryLock{.holder = {.key = decode_key(row),
                                .pid = row.integer("pid"),
                                .application = application,
                                .user = row.text("role"),
                                .granted = row.flag("granted"),
                                .foreign = row.flag("asking") ||
                                           !application.starts_with(pg::application_prefix)},
                     .shared = row.text("mode") == "ShareLock",
                     .state_hidden = !row.maybe_text("state"),
                     .asking = row.flag("asking")});
    if (row.text("state").starts_with("idle"))
      lock.idle_for = row.time("now") - row.time("state_change");
    if (!row.text("blockers").empty()) lock.blocked_by = split(row.text("blockers"), ',');
  }
  return locks;
}

bool Ledger::try_lock(const std::vector<std::string>& keys, Mode mode) {
  if (!session_.pinned() || keys.empty()) return true;
  const pg::Rows rows = session_.transact({{sql::try_lock,
                                            {{"keys", keys},
                                             {"exclusive", mode == Mode::exclusive},
                                             {"backend", session_.server().backend}}}});
  if (rows.empty()) pg::throw_backend_changed();
  if (rows.front().flag("locked")) return true;
  if (keys.size() > 1) unlock();
  return false;
}

void Ledger::unlock() {
  if (session_.pinned()) session_.transact({{sql::unlock}});
}

std::vector<LockHolder> Ledger::find_lock_holders(const std::vector<std::string>& keys, Mode mode) {
  const auto look = [&] {
    std::vector<LockHolder> holders;
    for (AdvisoryLock& lock : read_advisory_locks(session_)) {
      if (contains(keys, lock.holder.key) && (!lock.shared || mode == Mode::exclusive))
        holders.push_back(std::move(lock.holder));
    }
    return holders;
  };
  std::vector<LockHolder> holders = look();
  if (std::none_of(holders.begin(), holders.end(), std::mem_fn(&LockHolder::foreign)))
    return holders;
  // We read a pooled launcher's lock, it commits, its backend goes to another client, and we read
  // that client's name. A lock that really is foreign is still there at a second look.
  const std::vector<LockHolder> again = look();
  std::erase_if(holders, [&again](const LockHolder& first) {
    return std::none_of(again.begin(), again.end(), [&first](const LockHolder& second) {
      return std::tie(first.key, first.pid, first.application) ==
             std::tie(second.key, second.pid, second.application);
    });
  });
  return holders;
}

}  // namespace pgsolo::store
