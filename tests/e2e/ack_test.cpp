#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

using Ack = EndToEnd;

TEST_F(Ack, EndsThePresentTroubleAndNoLaterOne) {
  const Words pass{"alert", "--one-pass", "--", "cat"};
  pgsolo({"run", "t", "--expect", "@hourly", "--", "false"});
  let_age("3 hours");
  pgsolo(pass);
  EXPECT_TRUE(silent(pgsolo({"ack", "t", "--note", "it's copied by hand"})));
  EXPECT_EQ(status_of("t") + status_of("t", "last_success_at"), "oknull");
  EXPECT_TRUE(has(pgsolo(pass).out, "acknowledged"));
  const std::string events = pgsolo({"events", "--json"}).out;
  EXPECT_EQ(json_at(events, "/0/kind"), "acked");
  EXPECT_TRUE(has(json_at(events, "/0/detail"), "Z: it's copied by hand"));
  EXPECT_TRUE(exits(pgsolo({"ack", "t"}), 0, "neither missed nor failing"));

  pgsolo({"run", "t", "--", "false"});
  EXPECT_EQ(status_of("t"), "failing");
  pgsolo({"pause", "t"});
  EXPECT_TRUE(silent(pgsolo({"ack", "t"})));
  pgsolo({"resume", "t"});
  EXPECT_EQ(status_of("t"), "ok");
  let_age("3 hours");
  EXPECT_EQ(status_of("t"), "missed");
  EXPECT_TRUE(exits(pgsolo({"ack", "u"}), 64));
}

TEST_F(Ack, DropsOneFailedItemOrAll) {
  pgsolo({"enqueue", "q", "a", "b", "c"});
  pgsolo({"work", "q", "--drain", "--attempts", "1", "--", "false"});
  pgsolo({"enqueue", "q", "later"});
  EXPECT_TRUE(exits(pgsolo({"ack", "q", "later"}), 64, "has no failed item 'later'"));
  EXPECT_TRUE(silent(pgsolo({"ack", "q", "b"})));
  EXPECT_EQ(status_of("q") + status_of("q", "queue/failed"), "failing2");
  EXPECT_TRUE(silent(pgsolo({"ack", "q"})));
  EXPECT_EQ(status_of("q") + status_of("q", "queue/waiting"), "ok1");
}

}  // namespace
}  // namespace pgsolo::test
