// What files and agents do on macOS, as far as it can be staged on Linux.
#include "core/platform/process_table.hpp"
#include "providers/outside/command_line.hpp"
#include "tests/support/sandbox.hpp"

#include <unistd.h>

namespace detach::test {
namespace {

TEST_CASE("names that differ only by case get folders that differ by more") {
  const Sandbox box;
  for (const auto* name : {"Job", "job", "JOB"})
    box.ok({"spawn", name, "--", "sh", "-c", fmt::format("echo I-am-{}; exec cat", name)});
  Words folders;
  for (const auto& folder : os::list_folder(box.paths().sessions(ProviderName::shell())))
    folders.push_back(folder.filename());
  CHECK(folders == Words{"detach-shell-JOB-r000000000002", "detach-shell-Job",
                         "detach-shell-job-r000000000001"});
  for (const auto* name : {"Job", "job", "JOB"})
    box.ok({"wait", name, "--match", fmt::format("I-am-{}", name), "--timeout", "30s"});
}

TEST_CASE("an agent whose process is named by its version is known by its first word") {
  const Sandbox box;
  const auto seen_as = [&](const std::string& first_word) {
    const Job job{box.command({"bash", "-c", "exec -a \"$0\" sleep 600", first_word}), ""};
    REQUIRE(eventually([&] { return os::arguments_of(job.pid()) == Words{first_word, "600"}; }));
    return agent_in_process(job.pid(), "2.1.358");
  };
  CHECK(seen_as("/Users/a/.local/bin/claude") == ProviderName{"claude"});
  CHECK_FALSE(seen_as("other").has_value());
}

TEST_CASE("Claude Code's status file may give the start of its process as a date") {
  const Sandbox box;
  const auto self = *os::find_process(getpid());
  const auto is_sighted = [&](Time start) {
    const std::time_t seconds = start.time_since_epoch() / 1s;
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    std::array<char, 40> date{};
    std::strftime(date.data(), date.size(), "%a %b %e %H:%M:%S %Y", &parts);
    write_file(box.home / fmt::format("sessions/{}.json", getpid()),
               fmt::format(R"({{"sessionId":"6941a392-5074-4ffb-abc7-b28c821b975e","cwd":"/w",)"
                           R"("procStart":"{}"}})",
                           date.data()));
    return agent_of(ProviderName{"claude"}).sight(self, box.home, {}).has_value();
  };
  CHECK(eventually([&] { return is_sighted(os::start_time(self.id)); }));
  CHECK_FALSE(is_sighted(os::start_time(self.id) - 1h));
}

} // namespace
} // namespace detach::test
