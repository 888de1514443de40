// The static file, where there is nothing else.
#include <unistd.h>

#include "support/fixture.hpp"

namespace pgsolo::test {
namespace {

class Portable : public EndToEnd {
 protected:
  void SetUp() override {
    if (!contains(offline({"--version"}).out, "(static"))
      GTEST_SKIP() << "run deploy/portable, and set PGSOLO_TESTED=build/portable/pgsolo";
  }
};

/// A root with the file, /proc and /dev, and a network of its own.
class EmptyRoot : public Portable {
 protected:
  void SetUp() override {
    if (::geteuid() != 0) GTEST_SKIP() << "namespaces and chroot take root";
    Portable::SetUp();
    put(program, "/pgsolo");
    for (const char* folder : {"root/proc", "root/dev"})
      std::filesystem::create_directory(stage / folder);
  }

  void put(const std::string& source, const std::string& path) const {
    const Path target = stage / "root" + path;
    std::filesystem::create_directories(target.parent_path());
    std::filesystem::copy_file(source, target);
    std::filesystem::permissions(target, std::filesystem::perms::others_read,
                                 std::filesystem::perm_options::add);
  }

  /// Starts the resolver, which knows only db.test, and a relay from there to the server's socket.
  void start_network() {
    const Process& network =
        spawn({.arguments =
                   {"unshare", "--net", "sh", "-c",
                    "ip link set lo up && exec dnsmasq --no-daemon --conf-file=/dev/null "
                    "--no-resolv --no-hosts --listen-address=127.0.0.1 "
                    "--bind-interfaces --local=/test/ --host-record=db.test,other.test,127.0.0.7"},
               .variables = {"PATH=/usr/sbin:/usr/bin"}});
    network.await_output("started");
    enter = {"nsenter", "--net", "--target", std::to_string(network.pid())};
    // It listens outside, where the server is, for a relay inside.
    const std::string bridge = stage / "bridge";
    spawn({.arguments = {"socat", "-d", "-d", "UNIX-LISTEN:" + bridge + ",fork",
                         fmt::format("TCP:127.0.0.1:{}", db.port())}})
        .await_output("listening");
    spawn({.arguments = enter + Words{"socat", "-d", "-d", "TCP-LISTEN:5432,bind=127.0.0.7,fork",
                                      "UNIX:" + bridge}})
        .await_output("listening");
  }

  /// As PID 1, read-only, with no variables and under a uid with no account.
  [[nodiscard]] Launch confined(const Words& arguments) const {
    const std::string script =
        "mount --bind $0 $0 && mount -t proc proc $0/proc && mount --rbind /dev $0/dev && mount -o "
        "remount,bind,ro $0 && "
        "exec env -i /usr/sbin/chroot --userspec=+54321:+54321 $0 /pgsolo \"$@\"";
    return {.arguments = enter +
                         Words{"unshare", "--pid", "--kill-child", "--mount", "sh", "-c", script,
                               stage / "root"} +
                         arguments};
  }

  Words enter{"unshare", "--net"};
};

TEST_F(EmptyRoot, ItRunsAsPid1WithScramVerifiedTlsAndDns) {
  const std::string certificate = db.require_tls("db.test");
  start_network();
  const auto run = [this](const std::string& url) {
    return execute(confined({"run", "t", "--capture", "-d", "postgresql://app:hunter2@" + url, "--",
                             "/pgsolo", "--version"}));
  };
  EXPECT_TRUE(exits(run("db.test/app?sslmode=require"), 0));
  EXPECT_EQ(db.sql("SELECT pid, os_user, outcome FROM pgsolo.run"), "1|54321|succeeded");
  EXPECT_TRUE(has(pgsolo({"logs", "t", "-d", db.url("admin")}).out,
                  "(static, with no Kerberos or LDAP; libpq "));
  EXPECT_TRUE(
      exits(run("db.test/app?sslrootcert=system"), 69, "no file of certificate authorities"));
  EXPECT_TRUE(exits(run("nowhere.test/app"), 69, "could not translate host name"));

  // The host's choice of plug-ins doesn't count.
  write_text(stage / "nsswitch.conf",
             "passwd: files systemd\nhosts: mdns4 [NOTFOUND=return] resolve [!UNAVAIL=continue]\n");
  put(stage / "nsswitch.conf", "/etc/nsswitch.conf");
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    put(certificate, bundle);
    EXPECT_TRUE(exits(run("db.test/app?sslmode=verify-full"), 0)) << bundle;
    EXPECT_TRUE(exits(run("other.test/app?sslmode=verify-full"), 69, "does not match"));
    std::filesystem::remove(stage / "root" + bundle);
  }

  Process& server = spawn(confined({"serve", "-d", "postgresql://app:hunter2@db.test/app"}));
  server.await_output("serving on");
  EXPECT_TRUE(
      has(must_run({.arguments = enter + Words{"curl", "-s", "--noproxy", "*", "127.0.0.1:7432/"}}),
          "1 task, and no trouble"));
  ::kill(children_of(server.pid()).at(0), SIGTERM);
  EXPECT_TRUE(exits(server.wait(), 0));
}

TEST_F(EmptyRoot, ItFindsTheZonesOfOtherDistributions) {
  const auto next_in = [this](const std::string& zone) {
    return execute(confined({"next", "0 9 * * *", "--after", "2027-01-01", "--tz", zone}));
  };
  EXPECT_EQ(next_in("Etc/UTC").out, "2027-01-01T09:00:00+00:00\n");
  EXPECT_TRUE(exits(next_in("Asia/Tokyo"), 64, "tzdata"));
  for (const std::string folder :
       {"/usr/share/zoneinfo", "/etc/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo"}) {
    put("/usr/share/zoneinfo/Asia/Tokyo", folder + "/Asia/Tokyo");
    EXPECT_EQ(next_in("Asia/Tokyo").out, "2027-01-01T09:00:00+09:00\n") << folder;
    std::filesystem::remove_all(stage / "root" + folder);
  }
}

TEST_F(Portable, SaysThatItHasNoKerberosOrLdapAndDoesNotWaitForThem) {
  const Words run{"run", "t", "--wait", "--", "true"};
  EXPECT_TRUE(exits(pgsolo(run, {"PGGSSENCMODE=require"}), 69, "has no Kerberos; use the .deb"));
  write_text(stage / "services", "[jobs]\nldap://127.0.0.1:1/dc=test?description?one?(cn=jobs)\n");
  EXPECT_TRUE(exits(
      pgsolo(run, {"PGSOLO_DATABASE_URL", "PGSERVICE=jobs", "PGSERVICEFILE=" + stage / "services"}),
      69, "has no LDAP; use the .deb"));
  write_text(db.data() + "/pg_hba.conf", "host all admin all trust\nhost all app all gss\n");
  db.configure("work_mem", "5MB");
  EXPECT_TRUE(exits(pgsolo(run), 69, "has no Kerberos; use the .deb"));
}

}  // namespace
}  // namespace pgsolo::test
