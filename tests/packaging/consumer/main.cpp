#include <iostream>
#include <pgsolo/lock.hpp>

int main() {
  const auto lock = pgsolo::Lock::try_acquire("", "consumer", {.lease = std::chrono::seconds{20}});
  if (!lock) return 75;
  std::cout << (lock->held() && lock->token() > 0 ? "held" : "lost") << '\n';
  return 0;
}
