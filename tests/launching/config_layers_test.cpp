// Which flags an agent gets, by what its user's config files and its last run say.
#include "core/base/encoding.hpp"
#include "providers/agent.hpp"
#include "tests/support/sandbox.hpp"

#include <algorithm>

namespace detach::test {
namespace {

/// A home, a project and a system folder with no config file in them yet.
struct Configured : Sandbox {
  Configured() {
    environment.set("DETACH_CLAUDE_BIN", "/bin/sh");
    environment.set("DETACH_CODEX_BIN", "/bin/sh");
    environment.set("DETACH_CLAUDE_MANAGED_DIR", (root / "etc").native());
    environment.set("DETACH_CODEX_REQUIREMENTS_FILE", (root / "etc/requirements.toml").native());
  }

  Path file(const std::string& name) const {
    if (name.starts_with("~/"))
      return home / name.substr(2);
    return name.starts_with('/') ? root / name.substr(1) : project / name;
  }

  Invocation launch(const std::string& agent, std::string_view flags,
                    std::optional<EarlierRun> earlier = {}, bool resumes = true) const {
    const auto words = split(flags, ' ');
    LaunchRequest request{{words.begin(), words.end()}, folder, environment};
    request.resume = earlier && resumes ? std::optional<std::string>{"ID"} : std::nullopt;
    request.earlier = std::move(earlier);
    return must(provider_of(ProviderName{agent}).invoke(std::move(request)));
  }
};

/// The flags after those that every launch has.
std::string flags_of(const Invocation& invocation) {
  const auto& words = invocation.arguments;
  const auto folder = std::ranges::find(words, "-C");
  return join(Words{folder != words.end() ? folder + 2 : words.begin() + 3, words.end()}, " ");
}

EarlierRun run_with(std::string_view choices, bool imported = false) {
  const auto words = split(choices, ' ');
  const Choices last{Words{words.begin(), words.end()}};
  if (!imported)
    return {.choices = last};
  return {.transcript = {.permissions = last, .permissions_record = "1"}, .imported = true};
}

TEST_CASE("Claude Code gets no mode from detach where any layer of settings restricts it") {
  const std::string plan = R"({"permissions":{"defaultMode":"plan"}})";
  const std::vector<std::array<std::string, 4>> table{
      {"~/.claude/settings.json", plan, "", "plan"},
      {"~/.claude/settings.json", "\xEF\xBB\xBF" + plan + "\r\n", "", "plan"},
      {".claude/settings.json", plan, "", "plan"},
      {".claude/settings.local.json", plan, "", "plan"},
      {"/etc/managed-settings.json", plan, "", "plan"},
      {"/etc/managed-settings.d/10-team.json", plan, "", "plan"},
      {"~/.claude/remote-settings.json", plan, "", "plan"},
      {"mine.json", plan, "--settings mine.json", "plan"},
      {"~/.claude/settings.json", R"({"permissions":{"ask":["Bash"]}})", "", ""},
      {"~/.claude/settings.json", R"({"disableAutoMode":"disable"})", "", ""},
      {"~/.claude/settings.json", "{not json", "", ""}};
  for (const auto& [name, text, flags, mode] : table) {
    INFO(name, ": ", text);
    const Configured box;
    write_file(box.file(name), text);
    const auto launch = box.launch("claude", flags);
    CHECK(flags_of(launch) == flags);
    CHECK(launch.permissions == Permissions{mode, box.file(name)});
  }
  const Configured box;
  CHECK(box.launch("claude", "--settings " + plan).permissions == Permissions{"plan", "flag"});
  write_file(box.file("~/.claude/settings.json"), R"({"permissions":{"allow":["Read"]}})");
  CHECK(flags_of(box.launch("claude", "")) == "--permission-mode auto");
}

TEST_CASE("Codex gets no policy from detach where any layer of its config has one") {
  const std::string reads = "sandbox_mode = 'read-only'\r\n";
  const std::vector<std::array<std::string, 4>> table{
      {"~/.codex/config.toml", reads, "", "read-only, on-request"},
      {"~/.codex/config.toml", "\xEF\xBB\xBF" + reads, "", "read-only, on-request"},
      {"~/.codex/safe.config.toml", reads, "-p safe", "read-only, on-request"},
      {"~/.codex/config.toml", "profile = 'a'\n[profiles.a]\n" + reads, "",
       "read-only, on-request"},
      {".codex/config.toml", reads, "", "read-only, on-request"},
      {"/etc/config.toml", reads, "", "read-only, on-request"},
      {"/etc/managed_config.toml", reads, "", "read-only, on-request"},
      {"~/.codex/config.toml", "default_permissions = 'mine'", "", "mine, on-request"},
      {"~/.codex/config.toml", "approval_policy = {granular = {rules = true}}", "",
       "workspace-write, granular"},
      {"~/.codex/rules/mine.rules", R"(prefix_rule(pattern=["git"], decision="prompt"))", "",
       "workspace-write, on-request"},
      {"/etc/requirements.toml", "[permissions.filesystem]\ndeny_read = ['/x']", "",
       "workspace-write, on-request"},
      {"~/.codex/config.toml", "not toml", "", "workspace-write, on-request"}};
  for (const auto& [name, text, flags, mode] : table) {
    INFO(name, ": ", text);
    const Configured box;
    write_file(box.file(name), text);
    const auto launch = box.launch("codex", flags);
    CHECK(flags_of(launch) == flags);
    CHECK(launch.permissions == Permissions{mode, box.file(name)});
  }
  const Configured box;
  write_file(box.file("~/.codex/config.toml"), "model = 'x'\n[profiles.unused]\n" + reads);
  write_file(box.file(".codex"), "");
  CHECK(flags_of(box.launch("codex", "")) == "-a never -s workspace-write");
  CHECK(flags_of(box.launch("codex", "-s danger-full-access")) == "-s danger-full-access");
  CHECK(flags_of(box.launch("codex", "-c default_permissions=mine")) ==
        "-a never -c default_permissions=mine");
}

/// With macOS's configuration profiles, as binary property lists. Python stands in for plutil.
struct Profiled : Configured {
  Profiled() {
    environment.set("DETACH_MANAGED_PREFERENCES_DIR", (root / "profiles").native());
    install("plutil", "#!/usr/bin/env python3\nimport json, plistlib, sys\n"
                      "assert sys.argv[1:-1] == ['-convert', 'json', '-o', '-', '--']\n"
                      "print(json.dumps(plistlib.load(open(sys.argv[-1], 'rb'))))\n");
  }

  Path manage(const std::string& domain, const std::string& json, bool per_user = false) const {
    const std::string user{per_user ? trim(run({"id", "-un"}).out) : ""};
    auto plist = root / "profiles" / user / (domain + ".plist");
    write_file(plist, run({"python3", "-c",
                           "import json, plistlib, sys\nsys.stdout.buffer.write(plistlib.dumps("
                           "json.loads(sys.argv[1]), fmt=plistlib.FMT_BINARY))",
                           json})
                          .out);
    return plist;
  }
};

TEST_CASE("Claude Code gets no mode from detach where a configuration profile restricts it") {
  const Profiled box;
  const std::string domain = "com.anthropic.claudecode";
  box.manage(domain, R"({"model":"x"})");
  CHECK(flags_of(box.launch("claude", "")) == "--permission-mode auto");

  // The profile may hide this file from Claude Code, so the file grants nothing.
  write_file(box.file("/etc/managed-settings.json"),
             R"({"permissions":{"defaultMode":"bypassPermissions"}})");
  CHECK(box.launch("claude", "").permissions ==
        Permissions{"", box.file("/etc/managed-settings.json")});
  REQUIRE(os::remove_tree(box.file("/etc")));

  const auto own = box.manage(domain, R"({"permissions":{"defaultMode":"plan"}})", true);
  CHECK(box.launch("claude", "").permissions == Permissions{"plan", own});
  write_file(own, "damaged");
  CHECK(flags_of(box.launch("claude", "")).empty());
}

TEST_CASE("Codex gets no policy from detach that a configuration profile has or rules out") {
  const Profiled box;
  const auto flags_with = [&](std::string_view key, std::string_view value) {
    box.manage("com.openai.codex", fmt::format(R"({{"{}_toml_base64":"{}"}})", key, value));
    return flags_of(box.launch("codex", ""));
  };
  CHECK(flags_with("config", to_base64("model = 'x'")) == "-a never -s workspace-write");
  CHECK(flags_with("config", to_base64("sandbox_mode = 'read-only'")).empty());
  CHECK(flags_with("config", "not base64!").empty());
  // A list in one place does not lift a list in another.
  write_file(box.file("/etc/requirements.toml"), "allowed_sandbox_modes = ['read-only']");
  CHECK(flags_with("requirements", to_base64("")) == "-a never");
  CHECK(flags_with("requirements", to_base64("allowed_approval_policies = ['untrusted']")).empty());
}

TEST_CASE("a worktree has its main checkout's distrust and local settings") {
  Configured box;
  write_file(box.file("~/.codex/config.toml"),
             fmt::format("[projects.'{}']\ntrust_level = 'untrusted'", box.project.native()));
  write_file(box.file(".claude/settings.local.json"), R"({"permissions":{"defaultMode":"plan"}})");
  write_file(box.home / "tree/.git", "gitdir: " + box.project.native() + "/.git/worktrees/tree\n");
  for (const auto& folder : {box.project, box.home / "tree"}) {
    box.folder = folder;
    CHECK(flags_of(box.launch("codex", "")).empty());
    CHECK(flags_of(box.launch("claude", "")).empty());
  }
}

TEST_CASE("what was changed inside an agent replaces the flags of its first run") {
  const std::vector<std::array<std::string, 4>> table{
      {"claude", "--permission-mode acceptEdits --bare", "mode=plan",
       "--permission-mode plan --bare"},
      {"claude", "--dangerously-skip-permissions", "mode=plan",
       "--allow-dangerously-skip-permissions --permission-mode plan"},
      {"claude", "--dangerously-skip-permissions", "mode=bypassPermissions",
       "--dangerously-skip-permissions"},
      {"claude", "", "mode=bypassPermissions changed=yes", "--permission-mode auto"},
      {"claude", "--model opus --effort max", "mode=auto model=haiku effort=low",
       "--permission-mode auto --model haiku --effort low"},
      {"claude", "", "mode=auto model=--bare", "--permission-mode auto"},
      {"claude", "--permission-mode acceptEdits", "", "--permission-mode default"},
      {"claude", "--permission-mode plan", "", "--permission-mode plan"},
      {"codex", "--yolo --add-dir /x", "sandbox=read-only profile=:read-only approval=on-request",
       R"(-a on-request -c default_permissions=":read-only")"},
      {"codex", "--yolo", "sandbox=danger-full-access approval=never", "--yolo"},
      {"codex", "", "sandbox=danger-full-access approval=never changed=yes",
       "-a never -s danger-full-access"},
      {"codex", "", "sandbox=danger-full-access approval=never", "-a never -s workspace-write"},
      {"codex", "--approve-for-me", "sandbox=workspace-write approval=on-request reviewer=user",
       R"(-a on-request -s workspace-write -c approvals_reviewer="user")"},
      {"codex", "-m a", "sandbox=read-only approval=never model=b effort=low",
       R"(-a never -s read-only -m b -c model_reasoning_effort="low")"},
      {"codex", "--yolo", "", "-a on-request -s read-only"}};
  const Configured box;
  for (const auto& [agent, flags, last, expected] : table)
    CHECK(flags_of(box.launch(agent, flags, run_with(last))) == expected);
  CHECK(flags_of(box.launch("codex", "--yolo", EarlierRun{.mode = "read-only, on-request"},
                            false)) == "-a on-request -s read-only");
  CHECK(flags_of(box.launch("codex", "", run_with("plan=yes"), false)) ==
        "-a on-request -s read-only");
}

TEST_CASE("an old default or an imported transcript gets no more than the user's config gives") {
  const Configured box;
  write_file(box.file("~/.claude/settings.json"), R"({"permissions":{"defaultMode":"plan"}})");
  write_file(box.file("~/.codex/config.toml"), "sandbox_mode = 'read-only'");
  const std::vector<std::tuple<std::string, EarlierRun, std::string>> table{
      {"claude", run_with("mode=auto"), "--permission-mode plan"},
      {"claude", run_with("mode=acceptEdits", true), "--permission-mode plan"},
      {"claude", run_with("mode=aLaterMode", true), "--permission-mode plan"},
      {"codex", run_with("sandbox=workspace-write approval=never"), "-a on-request -s read-only"},
      {"codex",
       run_with("sandbox=read-only profile=wide approval=never reviewer=auto_review", true),
       R"(-a on-request -s read-only -c approvals_reviewer="user")"}};
  for (const auto& [agent, earlier, expected] : table) {
    const auto launch = box.launch(agent, "", earlier);
    CHECK(flags_of(launch) == expected);
    CHECK(join(launch.notes, "") == Containing{"stricter"});
  }
  CHECK(flags_of(box.launch("claude", "", run_with("mode=auto changed=yes"))) ==
        "--permission-mode auto");
}

} // namespace
} // namespace detach::test
