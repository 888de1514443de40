// stamp FILE [GATE]: appends the times of its own start and end, in microseconds. In between it
// waits for a shared lock on GATE, and works for 20 ms.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

namespace {

long microseconds() {
  timespec time{};
  clock_gettime(CLOCK_BOOTTIME, &time);
  return time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
}

}  // namespace

int main(int argc, char** argv) {
  const long start = microseconds();
  if (argc < 2) return 64;
  const int file = open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0644);
  if (argc > 2) flock(open(argv[2], O_RDONLY), LOCK_SH);
  usleep(20'000);
  dprintf(file, "%ld %ld\n", start, microseconds());
  _exit(0);
}
