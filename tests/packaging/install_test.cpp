// What is shipped, used from outside the checkout.
#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class Install : public EndToEnd {
 protected:
  /// Builds the consumer, and runs it with libpq's variables alone.
  [[nodiscard]] std::string consume(const std::string& definition) const {
    must_run(
        {.arguments = {"cp", "-r", SOURCE_DIR "/tests/packaging/consumer", stage / "consumer"}});
    must_run({.arguments = {"cmake", "-GNinja", "-S", stage / "consumer", "-B", stage / "build",
                            definition, "-DCMAKE_PREFIX_PATH=" + stage / "prefix"}});
    must_run({.arguments = {"cmake", "--build", stage / "build", "-j2"}}, 280s);
    return must_run(
        {.arguments = {stage / "build/consumer"},
         .variables = {"PGHOST=127.0.0.1", fmt::format("PGPORT={}", db.port()), "PGUSER=app"}});
  }
};

TEST_F(Install, ThePackageHasItsDependenciesAndRunsByItself) {
  must_run({.arguments = {"cpack", "-G", "DEB", "--config", BINARY_DIR "/CPackConfig.cmake", "-B",
                          stage / ""}});
  const Exit unpacked = shell(
      "dpkg-deb --field pgsolo_*.deb Depends && dpkg-deb --extract pgsolo_*.deb root && find root "
      "-type f");
  for (const char* part :
       {"libpq5", "libssl3", "libc6", "tzdata", "usr/share/man/man1/pgsolo.1",
        "completions/pgsolo\n", "vendor-completions/_pgsolo", "docs/guarantees.md"}) {
    EXPECT_TRUE(has(unpacked.out, part));
  }
  EXPECT_EQ(shell("root/usr/bin/pgsolo run t --per day -- echo ran").out, "ran\n");
}

TEST_F(Install, TheLibraryIsFoundByFindPackage) {
  must_run({.arguments = {"cmake", "--install", BINARY_DIR, "--prefix", stage / "prefix"}});
  EXPECT_TRUE(std::filesystem::exists(stage / "prefix/bin/pgsolo"));
  EXPECT_EQ(consume("-DPGSOLO_GIT_URL="), "held\n");
}

TEST_F(Install, TheLibraryComesByFetchContentWithNoTests) {
  EXPECT_TRUE(exits(
      shell("mkdir repository && cd repository && cp -r " SOURCE_DIR
            "/{CMakeLists.txt,cmake,include,src,tests} . && git init -qb main && "
            "git add . && git -c user.name=test -c user.email=test@example.com commit -qm copy"),
      0));
  EXPECT_EQ(consume("-DPGSOLO_GIT_URL=file://" + stage / "repository"), "held\n");
  EXPECT_FALSE(std::filesystem::exists(stage / "build/_deps/pgsolo-build/tests"));
}

}  // namespace
}  // namespace pgsolo::test
