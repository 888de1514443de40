// The least that any PostgreSQL lock wrapper with a ledger must do, on plain dynamic libpq.
//
//   floor URL once PROGRAM     connect, lock, commit a row, spawn, commit, unlock
//   floor URL COUNT PROGRAM    connect, then COUNT times: commit, spawn, commit
#include <libpq-fe.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

void execute(PGconn* connection, const char* sql) {
  PGresult* result = PQexec(connection, sql);
  if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK) {
    std::fputs(PQerrorMessage(connection), stderr);
    std::exit(1);
  }
  PQclear(result);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 64;
  PGconn* connection = PQconnectdb(argv[1]);
  const bool once = std::strcmp(argv[2], "once") == 0;
  if (once) execute(connection, "SELECT pg_try_advisory_lock(1)");
  for (long left = once ? 1 : std::strtol(argv[2], nullptr, 10); left > 0; --left) {
    execute(
        connection,
        "INSERT INTO floor VALUES (1, 'running') ON CONFLICT (id) DO UPDATE SET state = 'running'");
    pid_t child = 0;
    if (posix_spawnp(&child, argv[3], nullptr, nullptr, argv + 3, environ) != 0) return 127;
    waitpid(child, nullptr, 0);
    execute(connection, "UPDATE floor SET state = 'done' WHERE id = 1");
  }
  if (once) execute(connection, "SELECT pg_advisory_unlock(1)");
  PQfinish(connection);
  return 0;
}
