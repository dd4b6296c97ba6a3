// `doctor --platform`.
#include "cli/trials/trial.hpp"
#include "tests/support/sandbox.hpp"

#include <unistd.h>

namespace detach::test {
namespace {

TEST_CASE("doctor --platform finds all working that this build has, and leaves nothing") {
  Sandbox box;
  // Long enough that the trial's own sockets need an alias.
  const auto temporary = box.root / std::string(60, 't');
  must(os::make_folders(temporary));
  box.environment.set("TMPDIR", temporary.native());
  const Json report{box.ok({"doctor", "--platform", "--json"})};
  std::size_t unsupported = 0;
  Words worked;
  for (const auto check : report["checks"].items()) {
    if (check["section"].text() != "platform")
      continue;
    INFO(check["id"].text(), ": ", check["summary"].text());
    if (check["summary"].text().starts_with("not supported here: ")) {
      CHECK(check["status"].text() == "warning");
      ++unsupported;
    } else {
      CHECK(check["status"].text() == "ok");
      worked.emplace_back(check["id"].text());
    }
  }
  CHECK(unsupported == os::unsupported_features().size());
  CHECK(std::ranges::count(worked, "session") == 1);
  CHECK(os::list_folder(temporary).empty());
  CHECK_FALSE(os::exists(box.paths().sessions(ProviderName::shell())));
  CHECK(eventually([&] { return box.processes("detach-holder").empty(); }));
}

TEST_CASE("plain doctor names what is not supported") {
  const Sandbox box;
  CHECK(box.detach({"doctor"}).out.contains("not supported here: sleeping until a process ends") ==
        !os::abilities().has_process_descriptors);
}

TEST_CASE("a trial that fails, dies or hangs is an error that says so") {
  const Sandbox box;
  const auto finding = [&](cli::trials::Attempt attempt, Duration limit) {
    const auto check = cli::trials::run({"id", "Label", attempt}, box.root / "trial", limit);
    CHECK(check.status == cli::install::Verdict::error);
    return check.summary;
  };
  using Seen = Result<std::string>;
  CHECK(finding([](const Path&) -> Seen { return fail(Code::failed, "it broke"); }, patience) ==
        "it broke");
  CHECK(finding([](const Path&) -> Seen { _exit(3); }, patience) == Containing{"status 3"});
  const auto hang = [](const Path&) -> Seen {
    pause();
    return "woken";
  };
  CHECK(finding(hang, 10ms) == Containing{"no answer in time"});
}

} // namespace
} // namespace detach::test
