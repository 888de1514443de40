#include "store/replication.hpp"

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

TEST(Replication, IsSynchronousOnlyForAStandbyThatNoOtherSenderCanStandInFor) {
  const auto asynchronous = [](const char* setting, const std::vector<store::Sender>& senders) {
    return join(store::classify(setting, senders).asynchronous, " ");
  };
  const store::Sender a{"a", true};
  const store::Sender b{"B", true};
  const store::Sender capture{"cdc", false};
  EXPECT_EQ(asynchronous("", {a, capture}), "a");
  EXPECT_EQ(asynchronous("*", {a}), "");
  EXPECT_EQ(asynchronous("*", {a, capture}), "a");
  EXPECT_EQ(asynchronous("*", {a, b}), "a B");
  EXPECT_EQ(asynchronous("a", {a, capture}), "");
  EXPECT_EQ(asynchronous("a", {a, a}), "a a");
  EXPECT_EQ(asynchronous("a, b", {a, b}), "B");
  EXPECT_EQ(asynchronous("cdc, a", {a, capture}), "a");
  EXPECT_EQ(asynchronous("ANY 1 (a, b)", {a, b}), "a B");
  EXPECT_EQ(asynchronous("any 2(a,b)", {a, b, capture}), "");
  EXPECT_EQ(asynchronous("FIRST 2 (\"b\", a, *)", {a, b, capture}), "");
  EXPECT_EQ(asynchronous("2 (*)", {a, b, capture}), "a B");
  EXPECT_EQ(asynchronous("\"a (new)\"", {{"a (new)", true}}), "");
}

}  // namespace
}  // namespace pgsolo::test
