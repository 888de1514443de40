#include "support/stage.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <csignal>

#include "os/family.hpp"
#include "os/process.hpp"

namespace pgsolo::test {

Words Stage::probe(const std::string& name, const Words& words) const {
  return Words{"--", PROBE_PROGRAM, folder_.path(), name} + words;
}

std::vector<Event> Stage::events(const std::string& kind) const {
  std::vector<Event> found;
  for (const std::string& line : lines_of(read_text(folder_ / "events"))) {
    const Words fields = split(line, ' ');
    if (fields.at(0) == kind)
      found.push_back(
          {kind, fields.at(1), std::stoi(fields.at(2)), std::stoll(fields.at(3)), fields.at(4)});
  }
  return found;
}

Words Stage::names(const std::string& kind) const {
  Words found;
  for (const Event& event : events(kind)) found.push_back(event.name);
  return found;
}

Event Stage::await_start(const std::string& name) const {
  await(name + " to start", [&] { return saw("start", name); });
  Event last;
  for (const Event& event : events("start")) {
    if (event.name == name) last = event;
  }
  return last;
}

void Stage::await_starts(std::size_t count) const {
  await(fmt::format("{} starts", count), [&] { return events("start").size() >= count; });
}

bool Stage::locked(const std::string& file) const {
  const os::Fd fd(::open((folder_ / ("lock." + file)).c_str(), O_RDONLY | O_CLOEXEC));
  return fd && ::flock(fd.get(), LOCK_EX | LOCK_NB) < 0;
}

void end_descendants() {
  await("every process to end", [] {
    os::Family().kill();
    while (os::next_child_event()) {
    }
    return !os::has_children();
  });
}

}  // namespace pgsolo::test
