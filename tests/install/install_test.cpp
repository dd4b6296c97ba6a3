// scripts/install, setup, doctor, repair and uninstall, and what is installed beside the programs.
#include "cli/command.hpp"
#include "core/platform/socket.hpp"
#include "tests/install/findings.hpp"
#include "tests/support/terminal.hpp"

#include <algorithm>

namespace detach::test {
namespace {

namespace fs = std::filesystem;

/// Both stand-ins keep their state as files in the home folder's sibling `systemd`.
constexpr std::string_view systemd_stand_in = R"(#!/bin/sh
cd "$HOME/../systemd" || exit 1
for last; do :; done
case $* in
*is-enabled*) test -e "$last" ;;
*disable*) rm "$last" ;;
*enable*) test ! -e refuse && touch "$last" ;;
show-user*) if test -e "$2"; then echo yes; else echo no; fi ;;
esac
)";

class Account : public Sandbox {
public:
  Account() {
    must(os::make_folders(systemd));
    install("systemctl", systemd_stand_in);
    install("loginctl", systemd_stand_in);
    environment.set("DETACH_CLAUDE_BIN",
                    install("claude", "#!/bin/sh\necho '2.1.358 (Claude Code)'").native());
    environment.set("DETACH_CODEX_BIN",
                    install("codex", "#!/bin/sh\necho codex-cli 9.9.9").native());
    environment.set("SHELL", "/bin/bash");
  }

  Outcome install_detach(const Path& build = DETACH_BUILD_DIR) {
    environment.set("PATH",
                    fmt::format("{}:{}", (local / "bin").native(), *environment.get("PATH")));
    return run({DETACH_SOURCE_DIR "/scripts/install", "--from", build});
  }

  /// A build folder whose installation ends by running `script` in the prefix.
  Path other_build(std::string_view script) const {
    write_file(root / "other/edit", script);
    write_file(root / "other/cmake_install.cmake",
               fmt::format("include(\"{}/cmake_install.cmake\")\nexecute_process(COMMAND sh "
                           "\"{}/other/edit\" WORKING_DIRECTORY \"${{CMAKE_INSTALL_PREFIX}}\")\n",
                           DETACH_BUILD_DIR, root.native()));
    return root / "other";
  }

  Outcome installed(Words words) const {
    words.insert(words.begin(), local / "bin/detach");
    return run(words);
  }

  std::map<std::string, std::string> findings() const {
    return findings_of(detach({"doctor", "--json"}));
  }

  std::string files_in(const Path& folder) const {
    return run({"sh", "-c", R"(find "$0" ! -type d -printf '%P %i %l\n' | sort)", folder}).out;
  }

  const Path local = home / ".local";
  const Path current = local / "lib/detach/current";
  const Path systemd = root / "systemd";
  const Path units = home / ".config/systemd/user";
};

/// What `other_build` runs to make another valid version.
std::string revision(int number) {
  return fmt::format("echo {0} >share/detach/{0}; sha256sum share/detach/{0} "
                     ">>share/detach/SHA256SUMS",
                     number);
}

TEST_CASE("an update switches versions under a live session, and a failed one changes nothing") {
  Account box;
  REQUIRE(box.install_detach().status == 0);
  const auto first = fs::canonical(box.current);
  REQUIRE(box.installed({"spawn", "job", "--", "cat"}).status == 0);
  const int program = box.program_pid("job");
  const auto before = box.files_in(box.local / "lib");
  const auto first_files = box.files_in(first);

  CHECK(box.install_detach(box.other_build("echo >>bin/detachd")).err ==
        Containing{"missing or changed: bin/detachd"});
  CHECK(box.install_detach(
               box.other_build("printf '#!/bin/sh\\nexit 3' >bin/detach-holder; sha256sum "
                               "bin/* >share/detach/SHA256SUMS"))
            .err == Containing{"does not run"});
  CHECK(box.files_in(box.local / "lib") == before);

  REQUIRE(box.install_detach(box.other_build(revision(2))).status == 0);
  const auto second = fs::canonical(box.current);
  REQUIRE(box.install_detach(box.other_build(revision(3))).status == 0);
  CHECK(second != first);
  CHECK(box.files_in(first) == first_files);
  auto found = findings_of(box.installed({"doctor", "--json"}));
  CHECK(found["daemon"] == Containing{"detach restart --all"});
  CHECK(found["sessions"] == Containing{"1 on another binary"});

  REQUIRE(box.installed({"restart", "--all"}).status == 0);
  CHECK(box.program_pid("job") == program);
  CHECK(findings_of(box.installed({"doctor", "--json"}))["sessions"].starts_with("ok"));
  REQUIRE(box.install_detach(box.other_build(revision(3))).status == 0);
  CHECK_FALSE(os::exists(first));
}

TEST_CASE("repair restores installed files from the spare copy, and says when it cannot") {
  Account box;
  write_file(box.local / "bin/detach", "someone else's");
  CHECK(box.install_detach().err == Containing{"not from this installation"});
  CHECK(contents(box.local / "bin/detach") == "someone else's");
  CHECK_FALSE(os::exists(box.local / "lib/detach"));
  fs::remove(box.local / "bin/detach");
  fs::remove(box.local / "lib");
  fs::create_symlink(box.root / "tmp", box.local / "lib");
  CHECK(box.install_detach().err == Containing{"choose another --prefix"});
  fs::remove(box.local / "lib");
  REQUIRE(box.install_detach().status == 0);
  const auto damage = [&](const char* file) { must(os::replace_file(box.current / file, "x")); };

  damage("bin/detachd");
  damage("share/detach/SHA256SUMS");
  fs::remove(box.current / "bin/detach-holder");
  fs::remove(box.local / "share/man/man1/detach.1");
  const auto doctor = box.installed({"doctor", "--json"});
  CHECK(doctor.status == 1);
  CHECK(findings_of(doctor)["integrity"] == Containing{"detach repair"});
  CHECK(box.installed({"repair"}).status == 0);
  CHECK(box.installed({"doctor"}).status == 0);
  CHECK(fs::exists(box.local / "share/man/man1/detach.1"));
  CHECK(box.installed({"repair"}).out == "Nothing to repair\n");

  damage("bin/detach-holder");
  must(os::replace_file(fs::canonical(box.current).native() + ".tar", "x"));
  CHECK(box.installed({"repair"}).err == Containing{"run scripts/install again"});
  damage("bin/detach");
  REQUIRE(box.install_detach().status == 0);
  CHECK(box.installed({"doctor"}).status == 0);
}

TEST_CASE("doctor only warns of optional parts, and repair mends the state folder") {
  Account box;
  box.environment.set("DETACH_TMUX_BIN", box.install("old", "#!/bin/sh\necho tmux 2.9").native());
  box.install("copilot", "#!/bin/sh\necho GitHub Copilot CLI 1.0.102.; echo Run it to update.");
  box.ok({"spawn", "job", "--", "cat"});
  auto found = box.findings();
  CHECK(box.detach({"doctor"}).status == 0);
  CHECK(found["copilot"].starts_with("ok: 1.0.102,"));
  CHECK(found["claude"].starts_with("ok: 2.1.358"));
  CHECK(found["codex"].starts_with("warning: 9.9.9; detach is tested with 0.177.3"));
  CHECK(found["tmux"].starts_with("warning: 'tmux 2.9' is too old: install"));
  CHECK(found["logind"].starts_with("warning"));
  CHECK(contents(DETACH_SOURCE_DIR "/scripts/test") ==
        Containing{"claude-code@2.1.358 @openai/codex@0.177.3"});

  const auto paths = box.paths();
  const auto meta = paths.sessions(ProviderName::shell()) / "detach-shell-job/meta.json";
  fs::permissions(paths.state_root, fs::perms{0755});
  fs::permissions(meta, fs::perms{0644});
  must(os::listen_at(paths.holder_socket("gone")));
  found = box.findings();
  CHECK(found["permissions"].starts_with("error"));
  CHECK(found["socket"].starts_with("warning"));
  box.ok({"repair"});
  CHECK(fs::status(meta).permissions() == fs::perms{0600});
  CHECK_FALSE(os::exists(paths.holder_socket("gone")));
  box.ok({"run", "job", "still here"});
  box.ok({"wait", "job", "--match", "still here"});

  box.ok({"config", "transport", "tmux"});
  CHECK(box.refused({"doctor"}) == Containing{"too old"});
  write_file(paths.config_file(), "transport = ");
  CHECK(box.findings()["config"].starts_with("error"));
}

TEST_CASE("setup shows each change before it asks, and takes the answers") {
  Account box;
  CHECK(box.refused({"setup"}) == Containing{"--yes"});
  CHECK(box.refused({"setup", "-y", "lingr"}) == Containing{"none of service, linger"});
  CHECK(box.ok({"setup", "--dry-run"}) == Containing{"| KillMode=process"});
  CHECK_FALSE(os::exists(box.home / ".config"));

  Terminal terminal{box, {"detach", "setup", "linger", "dch"}};
  REQUIRE(terminal.shows("Do this?"));
  CHECK(terminal.screen() == Containing{"run loginctl enable-linger"});
  terminal.type("n\r\r");
  CHECK(terminal.wait() == 0);
  CHECK(os::list_folder(box.systemd).empty());
  CHECK(fs::is_symlink(box.local / "bin/dch"));

  write_file(box.systemd / "refuse", "");
  write_file(box.units / "detachd.service", "mine");
  CHECK(box.refused({"setup", "--yes"}) == Containing{"'detach setup linger restore'"});
  CHECK(contents(box.units / "detachd.service") == "mine");
  CHECK(box.ok({"config", "notify-desktop"}) == "on\n");
  CHECK(box.ok({"config", "watch"}) == "off\n");
  fs::remove_all(box.systemd);
  CHECK(occurrences(box.ok({"setup", "--yes"}), "Skipped") == 4);
}

TEST_CASE("an agent's extension is set up only when named, and uninstall takes it back") {
  Account box;
  const auto settings = box.home / ".gemini/settings.json";
  const auto extension = box.home / ".gemini/extensions/detach";
  CHECK(box.ok({"setup", "--yes", "gemini"}) == Containing{"has never run"});
  write_file(settings, "mine");
  CHECK(box.ok({"setup", "--yes"}) == Containing{"'detach setup gemini' adds it"});
  CHECK_FALSE(os::exists(extension));
  box.ok({"setup", "--yes", "gemini"});
  CHECK(box.ok({"setup", "--yes", "gemini"}) == Containing{"Already set up"});

  box.environment.set("GEMINI_SESSION_ID", "an-id");
  const auto hook =
      box.run({"sh", "-c", R"(sh "$0"; cat "${0%/*}/running/$$")", extension / "note.sh"});
  CHECK(hook.out == "an-id\n");

  box.ok({"uninstall"});
  CHECK_FALSE(os::exists(extension));
  CHECK(contents(settings) == "mine");
}

TEST_CASE("uninstall takes back what setup and the installer added, and nothing else") {
  Account box;
  box.environment.set("DETACH_STATE_ROOT", (box.home / "100% $state").native());
  const auto state = box.paths().state_root;
  write_file(box.home / "dotfiles/bashrc", "alias l=ls\n");
  fs::create_symlink("dotfiles/bashrc", box.home / ".bashrc");
  for (const auto& file : {box.home / ".claude/a", box.local / "bin/b", state / "claude/notes"})
    write_file(file, "mine");
  REQUIRE(box.install_detach().status == 0);

  const Words all{"setup", "--yes", "service", "linger", "restore", "shell", "dch"};
  CHECK(occurrences(box.installed(all).out, "Done") == 5);
  CHECK(occurrences(box.installed(all).out, "Already set up") == 5);
  CHECK(os::list_folder(box.systemd).size() == 3);
  CHECK(contents(box.home / ".bashrc") == Containing{(box.local / "bin/detach restore").native()});
  const auto unit = contents(box.units / "detachd.service");
  write_file(box.units / "detachd.service", "");
  CHECK(box.installed({"repair"}).out == Containing{"detachd.service"});
  CHECK(contents(box.units / "detachd.service") == unit);
  box.environment.set("XDG_RUNTIME_DIR", (box.root / "tmp").native());
  const auto verified =
      box.run({"systemd-analyze", "--user", "--man=no", "verify", box.units / "detachd.service",
               box.units / "detach-restore.service"});
  CHECK(verified.status == 0);
  CHECK(verified.err == "");

  box.installed({"spawn", "job", "--transport", "tmux", "--", "cat"});
  const auto tmux = box.processes("tmux: server");
  REQUIRE(tmux.size() == 1);
  CHECK(box.installed({"uninstall"}).err == Containing{"still live: detach-shell-job"});
  CHECK(os::exists(box.units / "detachd.service"));
  box.ok({"stop", "job"});
  CHECK(box.installed({"uninstall"}).status == 0);
  CHECK(eventually([&] { return box.daemon_pid() == 0; }));
  CHECK(ends(tmux.front()));
  CHECK(os::list_folder(box.systemd).empty());
  CHECK(box.files_in(box.home / ".config") == "");
  CHECK(split(box.files_in(box.local), '\n').size() == 1);
  CHECK(fs::is_symlink(box.home / ".bashrc"));
  CHECK(contents(box.home / ".bashrc") == "alias l=ls\n");
  CHECK(box.record("job").text("effective_status") == "stopped");

  CHECK(box.ok({"uninstall", "--purge-state"}) == Containing{"Kept the programs"});
  CHECK(split(box.files_in(state), '\n').size() == 1);
  CHECK(contents(state / "claude/notes") + contents(box.home / ".claude/a") == "minemine");
}

TEST_CASE("cmake --install gives manuals and completions that know every command") {
  Account box;
  const auto prefix = box.root / "a prefix";
  REQUIRE(box.run({"cmake", "--install", DETACH_BUILD_DIR, "--strip", "--prefix", prefix}).status ==
          0);
  const auto share = prefix / "share";
  for (const auto& page : os::list_folder(share / "man/man1")) {
    const auto shown = box.run({"man", "--warnings", "-l", page});
    CHECK(shown.status == 0);
    CHECK(shown.err == "");
  }
  const auto manual = box.run({"man", "-l", share / "man/man1/detach.1"}).out;
  for (const auto& command : cli::commands())
    CHECK(manual == Containing{fmt::format("detach {}", command.name)});

  box.ok({"spawn", "zebra", "--", "cat"});
  write_file(box.project / "kept.tar.zst", "");
  box.environment.set("SHARE", share.native());
  write_file(box.home / ".bashrc", ". \"$SHARE/bash-completion/completions/detach\"; PS1='go> '");
  write_file(box.home / ".zshrc", "fpath+=(\"$SHARE/zsh/site-functions\"); autoload compinit; "
                                  "compinit -uD; PS1='go> '");
  const std::array<std::pair<std::string, std::string>, 7> lines{
      {{"detach doct", "doctor"},
       {"detach attach --read-only ze", "zebra"},
       {"detach claude attach --re", "--read-only"},
       {"detach report zebra wo", "working"},
       {"detach hosts rem", "remove"},
       {"detach config notify-d", "notify-desktop"},
       {"detach import ke", "kept.tar.zst"}}};
  for (const auto* shell : {"bash", "zsh"}) {
    Terminal terminal{box, {shell, "-i"}};
    REQUIRE(terminal.shows("go>"));
    for (const auto& [typed, word] : lines) {
      terminal.type("\x15" + typed + '\t');
      CHECK(terminal.shows(typed.substr(0, typed.rfind(' ') + 1) + word));
    }
  }
  for (const auto& [typed, word] : lines)
    CHECK(box.run({"fish", "--no-config", "-c",
                   "source $SHARE/fish/vendor_completions.d/detach.fish; complete -C $argv[1]",
                   typed})
              .out.starts_with(word));

  box.ok({"stop", "zebra"});
  CHECK(box.run({prefix / "bin/detach", "uninstall"}).status == 0);
  CHECK(box.files_in(prefix) == "");
}

} // namespace
} // namespace detach::test
