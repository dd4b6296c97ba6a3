// What scripts/pack makes.
#include "tests/archives/releases.hpp"

namespace detach::test {
namespace {

TEST_CASE("an unpacked archive runs from a read-only folder with spaces in its path") {
  Sandbox box;
  const auto place = box.root / "my own programs";
  const auto target = own_target(box);
  must(os::make_folders(place));
  succeeded(box.run({"tar", "-xf", release("second") / archive_name(target), "-C", place}));
  const auto tree = place / fmt::format("detach-{}-{}", version, target);
  REQUIRE(os::list_folder(place) == std::vector{tree});
  CHECK(contents(tree / "share/detach/SHA256SUMS") ==
        Containing{"share/doc/detach/notices/library.txt"});
  CHECK(contents(tree / "share/doc/detach/LICENSE") == Containing{"MIT"});
  succeeded(box.run({"chmod", "-R", "a-w", place}));
  prefer(box, tree / "bin");

  const auto program = tree / "bin/detach";
  succeeded(box.run({program, "spawn", "job", "--", "cat"}));
  box.ok({"run", "job", "hello"});
  box.ok({"wait", "job", "--match", "hello"});
  auto found = examine(box, program);
  for (const auto* id : {"integrity", "cli", "cli_path", "daemon", "sessions"})
    CHECK_MESSAGE(found[id].starts_with("ok"), found[id]);
  // Root could write there all the same.
  CHECK(box.run({"find", place, "-type", "f", "-perm", "/222"}).out == "");
  succeeded(box.run({"chmod", "-R", "u+w", place}));
}

TEST_CASE("packing again gives the same bytes, and can tell install.sh where the release will be") {
  Sandbox box;
  const auto dist = box.root / "a dist";
  const Path pack = DETACH_SOURCE_DIR "/scripts/pack";
  const WebServer server{box, box.root};
  const auto target = own_target(box);
  box.environment.set("TZ", "Asia/Tokyo");
  box.environment.set("DETACH_RELEASE_URL", server.url + "/a%20dist");
  succeeded(
      box.run({"sh", "-c", R"(umask 077; exec "$@")", "sh", pack, DETACH_BUILD_DIR, target, dist}));
  for (const auto& name : {archive_name(target), fmt::format("detach-sessions-{}.tgz", version)})
    succeeded(box.run({"cmp", dist / name, release("first") / name}));
  box.folder = dist;
  CHECK(occurrences(succeeded(box.run({"sha256sum", "--check", "SHA256SUMS"})), "OK") == 3);
  box.folder = box.home;
  CHECK(succeeded(box.run({"sh"}, contents(dist / "install.sh"))) ==
        Containing{"Installed detach"});
}

TEST_CASE("an archive for macOS has nothing of Linux, and its manuals come from a native program") {
  const Sandbox box;
  const auto archive = release("second") / archive_name("darwin-arm64");
  const auto listing = succeeded(box.run({"tar", "-tf", archive}));
  CHECK(listing == Containing{"/bin/detach-holder"});
  for (const auto* part : {"systemd", ".rules", "glibc"})
    CHECK_FALSE(listing.contains(part));
  CHECK(box.run({"tar", "-xOf", archive, "--wildcards", "*/detach.1"}).out == "A native manual\n");
}

} // namespace
} // namespace detach::test
