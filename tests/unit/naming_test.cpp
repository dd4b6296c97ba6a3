// Identifiers, projects, and which session a name means.
#include "core/git/project.hpp"
#include "core/session/directory.hpp"
#include "core/session/names.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/unit/scratch.hpp"

#include <set>

namespace detach::test {
namespace {

Meta draft(const ProviderName& provider, const std::string& name, const Path& project) {
  return {.provider = provider,
          .family = family_of_name(provider, name),
          .typed_name = name,
          .project_dir = project};
}

Summary& add(Directory& directory, const Meta& wanted, Status status = Status::running) {
  auto meta = must(admit(directory, wanted, true));
  meta.created_at = noon + 1s * directory.size();
  Record record{.name = short_name(meta.session_name), .effective_status = status};
  if (status == Status::running)
    record.health_actions = {Action::attach, Action::stop};
  return directory[meta.session_name] = {meta, record};
}

std::string meant(const Directory& directory, const Target& target) {
  NameIndex index;
  for (const auto& [identifier, summary] : directory)
    index.add(summary);
  const auto found = resolve(directory, index, target);
  return found ? (*found)->meta.session_name : found.error().message;
}

TEST_CASE("identifiers") {
  const std::vector<std::array<std::string, 2>> table{{"review", "review"},
                                                      {"_private", "_private"},
                                                      {"detach-claude-review", "review"},
                                                      {"Rev (ai)", "Rev-ai-ccdd7fe8952b"},
                                                      {"Ревью", "named-2499f9129f67"},
                                                      {std::string(48, 'a'), std::string(48, 'a')}};
  for (const auto& [name, expected] : table)
    CHECK(family_of_name(claude, name) == "detach-claude-" + expected);

  std::set<std::string> distinct;
  for (const auto& name : Words{"../x", "./x", "-x", "x/", ".", std::string(49, 'x'),
                                std::string(50, 'x'), "detach-claude-"}) {
    const auto identifier = family_of_name(claude, name);
    CHECK(is_identifier(claude, identifier));
    CHECK(distinct.insert(identifier).second);
  }
  CHECK(family_of_project(codex, "/srv/my app") == "detach-codex-my-app-8945ea3e");
  CHECK(family_of_project(codex, "/").starts_with("detach-codex-project-"));
  CHECK(is_identifier(codex, family_of_project(codex, "/_hidden")));
  CHECK(short_name("detach-shell-a-b") == "a-b");
}

TEST_CASE("a later run gets a number above all that exist") {
  CHECK(next_identifier("a", {"ab", "a-review"}) == "a");
  CHECK(next_identifier("a", {"a"}) == "a-r000000000001");
  CHECK(next_identifier("a", {"a-r00000000000f", "a-r000000000002"}) == "a-r000000000010");
  CHECK(next_identifier("a", {"a-rewrite-parse"}) == "a");
}

TEST_CASE("a name is printable text of up to 100 bytes") {
  CHECK(check_name(std::string(100, 'x')));
  CHECK(check_name("日本語 👩‍💻"));
  CHECK(complaint(check_name(std::string(101, 'x'))) == Containing{"the limit is 100"});
  CHECK(complaint(check_name("  ")) == Containing{"blank"});
  for (const auto* name : {"a\nb", "a\x7f", "\xff", "a\u009b"})
    CHECK(complaint(check_name(name)) == Containing{"printable"});
}

TEST_CASE("a colour is the project's own unless that is taken") {
  Words taken;
  while (taken.size() < 8)
    taken.push_back(pick_color(claude, "/p", taken));
  CHECK(std::set(taken.begin(), taken.end()).size() == 8);
  CHECK(pick_color(claude, "/p", {taken[1]}) == taken[0]);
  CHECK(pick_color(claude, "/p", taken) == taken[0]);
}

TEST_CASE("a project is read from .git without running git") {
  const Sandbox box;
  const auto deep = box.project / "a" / "b";
  must(os::make_folders(deep));
  must(os::replace_link(box.project / "a" / ".git", box.project / ".git"));
  must(os::make_folders(deep / ".git"));
  write_file(box.home / ".git", "");
  CHECK(project_root(deep) == box.project);
  must(os::remove_tree(deep / ".git"));
  CHECK(project_root(box.home / "plain") == box.home / "plain");
  must(os::remove_tree(box.home / ".git"));
  CHECK(default_shell_name(box.project) == "project-main");
  CHECK(default_shell_name(box.home) == "home");
  CHECK(default_shell_name("/") == "root");

  const auto side = box.root / "side";
  REQUIRE(box.run({"sh", "-c",
                   "git -c user.name=t -c user.email=t@example.invalid commit -qm first "
                   "--allow-empty && git worktree add -qb fix/login ../../side && "
                   "git checkout -q --detach"})
              .status == 0);
  CHECK(project_root(side) == side);
  CHECK(main_checkout(side) == box.project);
  CHECK(default_shell_name(side) == "project-fix_login");
  CHECK(box.run({"git", "rev-parse", "HEAD"}).out.substr(0, 7) == *current_branch(box.project));
}

TEST_CASE("a name means the live session, else the newest of its history") {
  Directory directory;
  add(directory, draft(claude, "review", "/a"), Status::stopped).record.agent_session_id = "uuid";
  add(directory, draft(claude, "review", "/a"), Status::stopped);
  CHECK(meant(directory, {"review"}) == "detach-claude-review-r000000000001");
  CHECK(meant(directory, {"detach-claude-review"}) == "detach-claude-review");
  CHECK(meant(directory, {"uuid"}) == "detach-claude-review");
  CHECK(meant(directory, {.project = "/a"}) == "detach-claude-review-r000000000001");

  add(directory, draft(codex, "review", "/b")).meta.display_name = "My label";
  CHECK(meant(directory, {"review"}) == "detach-codex-review");
  CHECK(meant(directory, {"My label"}) == "detach-codex-review");
  CHECK(meant(directory, {"review", claude}) == "detach-claude-review-r000000000001");

  add(directory, draft(shell, "review", "/b"));
  CHECK(meant(directory, {"review"}) ==
        "'review' is ambiguous; name one of: detach-codex-review, detach-shell-review");
  CHECK(meant(directory, {.project = "/b"}) == Containing{"several live sessions"});
  CHECK(meant(directory, {.provider = codex, .project = "/b"}) == "detach-codex-review");
  CHECK(meant(directory, {"rev"}) == Containing{"no session is called 'rev'"});
  CHECK(meant(directory, {.project = "/c"}) == Containing{"this project has no session"});
}

TEST_CASE("who may start beside whom") {
  Directory directory;
  add(directory, draft(claude, "first", "/a"));
  add(directory, draft(shell, "repo-main", "/a"));
  auto second = draft(codex, "second", "/a");
  CHECK(complaint(admit(directory, second, true)) ==
        Containing{"'detach attach detach-claude-first'"});
  second.shared = true;
  CHECK(admit(directory, second, true));
  CHECK(complaint(admit(directory, draft(claude, "first", "/b"), true)) ==
        Containing{"'first' is already running"});

  // Two checkouts with one default name each have their own session.
  const auto twin = draft(shell, "repo-main", "/b");
  CHECK(find_joinable(directory, twin, true) != nullptr);
  CHECK(find_joinable(directory, twin, false) == nullptr);
  const auto admitted = must(admit(directory, twin, false));
  const auto& own = add(directory, admitted);
  CHECK(find_joinable(directory, twin, false) == &own);
}

TEST_CASE("a session is not shown inside itself, however long the chain") {
  Directory directory{{"a", {}}, {"b", {.viewed_from = {"a"}}}, {"c", {.viewed_from = {"b"}}}};
  CHECK(would_loop(directory, "a", "a"));
  CHECK(would_loop(directory, "a", "c"));
  CHECK_FALSE(would_loop(directory, "c", "a"));
}

} // namespace
} // namespace detach::test
