// install.sh.
#include "tests/archives/releases.hpp"

namespace detach::test {
namespace {

namespace fs = std::filesystem;

/// Leaves only these tools in PATH. "NAME=PROGRAM" has one stand in for another.
void offer_only(Sandbox& box, std::string_view tools) {
  const auto folder = box.root / "tools";
  must(os::make_folders(folder));
  for (const auto tool : split(tools, ' ')) {
    const auto names = split(tool, '=');
    fs::create_symlink(must(os::find_program(std::string{names.back()}, box.environment, "/")),
                       folder / names.front());
  }
  box.environment.set("PATH", folder.native());
}

TEST_CASE("install.sh installs from a server through a pipe, with each system's tools") {
  Sandbox box;
  const WebServer server{box, release("first")};
  std::string download = "wget -qO-";
  const std::string common = "uname sed cut cat mkdir mktemp rm rmdir mv find chmod gzip ";
  SUBCASE("dash and GNU wget") {
    offer_only(box, common + "sh=dash wget tar sha256sum getconf");
  }
  SUBCASE("bash as sh, curl, bsdtar and shasum, as on macOS") {
    offer_only(box, common + "sh=bash curl tar=bsdtar shasum getconf");
    download = "curl -fsSL";
  }
  SUBCASE("busybox") {
    must(os::make_folders(box.root / "tools"));
    succeeded(box.run({"busybox", "--install", "-s", box.root / "tools"}));
    offer_only(box, "");
  }
  const auto said = succeeded(
      box.run({"sh", "-c", download + R"( "$0/install.sh" | sh -s -- "$0/")", server.url}));
  CHECK(said == Containing{fmt::format("export PATH=\"{}/.local/bin:$PATH\"", box.home.native())});
  CHECK(examine(box, box.home / ".local/bin/detach")["integrity"].starts_with("ok"));
}

TEST_CASE("what install.sh installs is updated under a live session, repaired and uninstalled") {
  Sandbox box;
  const auto prefix = box.home / "it's a prefix";
  const auto program = prefix / "bin/detach";
  const auto current = prefix / "lib/detach/current";
  box.folder = box.home;
  CHECK(succeeded(box.run({"sh", install_sh(), "--prefix", "it's a prefix"})) ==
        Containing{"comes first in your PATH"});
  prefer(box, prefix / "bin");
  succeeded(box.run({program, "spawn", "job", "--", "cat"}));
  const int pid = box.program_pid("job");

  const WebServer server{box, release("second")};
  CHECK_FALSE(
      succeeded(box.run({"sh", install_sh(), "--prefix", prefix, server.url})).contains("PATH"));
  CHECK(examine(box, program)["sessions"] == Containing{"1 on another binary"});
  succeeded(box.run({program, "restart", "--all"}));
  CHECK(box.program_pid("job") == pid);
  CHECK(os::runs_program(box.holder_pid("job"), current / "bin/detach-holder"));

  const auto notice = current / "share/doc/detach/notices/library.txt";
  fs::remove(notice);
  succeeded(box.run({program, "repair"}));
  CHECK(contents(notice) == "A notice\n");
  // The installed script returns to the last address.
  fs::remove(notice);
  succeeded(box.run({"sh", current / "share/detach/install.sh"}));
  CHECK(contents(notice) == "A notice\n");

  box.ok({"stop", "job"});
  succeeded(box.run({program, "uninstall"}));
  CHECK(box.run({"find", prefix, "!", "-type", "d"}).out == "");
}

TEST_CASE("an installation is readable as the umask has it, and is mended after a move") {
  const Sandbox box;
  succeeded(box.run({"sh", "-c", R"(umask 022 && sh "$0" --prefix=~/before)", install_sh()}));
  CHECK(succeeded(box.run({"find", box.home / "before", "-type", "d", "!", "-perm", "-055"})) ==
        "");

  fs::rename(box.home / "before", box.home / "after");
  succeeded(box.run({"sh", install_sh(), "--prefix", box.home / "after"}));
  CHECK(examine(box, box.home / "after/bin/detach")["integrity"].starts_with("ok"));
}

TEST_CASE("install.sh names what is wrong, and installs nothing") {
  const Sandbox box;
  const auto name = archive_name(own_target(box));
  const auto dist = box.root / "dist";
  const auto refusal = [&](const Words& arguments) {
    Words words{"sh", "-s", "--"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    const auto outcome = box.run(words, contents(install_sh()));
    CHECK(outcome.status == 1);
    CHECK_FALSE(os::exists(box.home / ".local/lib/detach"));
    CHECK_FALSE(os::exists(box.home / ".local/bin"));
    return outcome.err;
  };
  CHECK(refusal({}) == Containing{"no address"});
  CHECK(refusal({"--prefx"}) == Containing{"usage"});
  CHECK(refusal({"--prefix"}) == Containing{"needs a folder"});
  CHECK(refusal({dist}) == Containing{"is not a folder"});

  must(os::make_folders(dist));
  const WebServer server{box, dist};
  CHECK(refusal({server.url}) == Containing{"cannot get " + server.url + "/SHA256SUMS"});
  CHECK_FALSE(refusal({"http://ada:hunter2@" + server.url.substr(7)}).contains("hunter2"));
  write_file(dist / "SHA256SUMS", "<html>Please log in</html>\n");
  CHECK(refusal({server.url}) == Containing{"lists no archive for linux-"});
  const auto digests = contents(release("first") / "SHA256SUMS");
  write_file(dist / "SHA256SUMS", digests + digests);
  CHECK(refusal({dist}) == Containing{"lists several archives"});
  write_file(dist / "SHA256SUMS", "\xEF\xBB\xBF" + digests.substr(0, digests.find('\n')) + "\r\n");
  CHECK(refusal({dist}) == Containing{name + " is missing"});
  CHECK(refusal({server.url}) == Containing{"cannot get " + server.url + '/' + name});
  fs::copy_file(release("first") / name, dist / name);
  fs::resize_file(dist / name, 100'000);
  CHECK(refusal({server.url}) == Containing{"does not match its digest"});

  const auto tar = box.install("tar", "#!/bin/sh\nyes No space left | head -50 >&2; exit 2");
  CHECK(occurrences(refusal({release("first")}), "No space left") == 2);
  fs::remove(tar);

  box.install("getconf", "#!/bin/sh\necho glibc 2.9");
  CHECK(refusal({release("first")}) ==
        Containing{"this system has glibc 2.9, and detach needs 2."});
  box.install("getconf", "#!/bin/sh\nexit 1");
  box.install("ldd", "#!/bin/sh\necho 'musl libc (x86_64)' >&2; exit 1");
  CHECK(refusal({release("first")}) == Containing{"this system has musl"});
  box.install("uname", "#!/bin/sh\necho FreeBSD");
  CHECK(refusal({release("first")}) == Containing{"no archive for FreeBSD"});
  box.install("uname", "#!/bin/sh\ncase $1 in -s) echo Darwin ;; *) echo ppc ;; esac");
  CHECK(refusal({release("first")}) == Containing{"no archive for ppc"});
}

TEST_CASE("install.sh does nothing if its own download is cut short") {
  const Sandbox box;
  const auto script = contents(install_sh());
  const auto last_call = script.rfind("\nmain ");
  const auto end = script.rfind('}');
  for (std::size_t size = 0; size <= end; size += size + 97 < last_call ? 97 : 1) {
    CAPTURE(size);
    CHECK(box.run({"sh", "-s", "--", release("first")}, script.substr(0, size)).out == "");
    REQUIRE_FALSE(os::exists(box.home / ".local"));
  }
}

} // namespace
} // namespace detach::test
