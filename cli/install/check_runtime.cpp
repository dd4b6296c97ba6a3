#include "cli/install/checks.hpp"
#include "cli/install/mac/trials.hpp"
#include "cli/install/payload.hpp"
#include "cli/install/system.hpp"
#include "core/base/version.hpp"
#include "core/platform/system.hpp"
#include "core/protocol/diagnosis.hpp"
#include "core/store/programs.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <ranges>

#include <unistd.h>

namespace detach::cli::install {
namespace {

bool runs(std::optional<int> pid, std::string_view program, const Paths& paths) {
  return os::runs_program(pid.value_or(0), lasting_program(paths, program));
}

Check supervisor(const Result<protocol::Hello>& hello, const Paths& paths) {
  const Check check{"daemon", "Supervisor", true, paths.daemon_socket()};
  if (!hello)
    return check.fails(hello.error().message, "run 'detach repair', and see 'detach daemon logs'");
  const auto finding =
      fmt::format("detachd {}, pid {}", hello->version.value_or("?"), hello->pid.value_or(0));
  if (runs(hello->pid, "detachd", paths))
    return check.passes(finding);
  return check.is(Verdict::warning, finding + ", is not the installed one",
                  "run 'detach restart --all'");
}

Check settings(Context& context, bool& needs_tmux) {
  const Check check{"config", "Settings", true, context.client.paths().config_file()};
  const auto note = [&](json::View item) -> Result<> {
    needs_tmux |= item["key"].text() == "transport" && item["value"].text() == "tmux";
    return {};
  };
  const auto read =
      context.client.call(protocol::Configure{}, {.repeatable = true, .on_item = note});
  return read ? check.passes("valid") : check.fails(read.error().message, "correct that file");
}

Check sessions(const std::vector<protocol::Listing>& listings, const Paths& paths) {
  using protocol::Listing;
  struct Trouble {
    std::string_view what;
    std::string_view remedy;
    std::function<bool(const Listing&)> affects;
  };
  const std::array<Trouble, 5> troubles{{
      {"damaged or hung", "see 'detach status NAME'",
       [](const Listing& one) {
         const auto status = one.record.effective_status;
         return status == Status::corrupt || status == Status::collision || status == Status::hung;
       }},
      {"without a checkpoint", "see 'detach status NAME'",
       [](const Listing& one) { return one.checkpoint_error.has_value(); }},
      {"interrupted", "run 'detach restore'", [](const Listing& one) { return one.restorable; }},
      {"recorded as running", "run 'detach reconcile'",
       [](const Listing& one) { return one.record.reconcile_action != Repair::none; }},
      {"on another binary", "run 'detach restart --all'",
       [&](const Listing& one) {
         return one.record.effective_status == Status::running &&
                !runs(one.record.worker_pid, "detach-holder", paths);
       }},
  }};
  Words findings;
  Words remedies;
  for (const auto& [what, remedy, affects] : troubles) {
    const auto count = std::ranges::count_if(listings, affects);
    if (count == 0)
      continue;
    findings.push_back(fmt::format("{} {} ({}{})", count, what,
                                   std::ranges::find_if(listings, affects)->record.session_name,
                                   count > 1 ? ", ..." : ""));
    remedies.emplace_back(remedy);
  }
  const Check check{"sessions", "Sessions"};
  return findings.empty() ? check.passes(fmt::format("{}, none stale", listings.size()))
                          : check.fails(join(findings, "; "), join(remedies, "; "));
}

/// The first word that starts with a digit, on the last line that has one: "1.2.3 (Name)",
/// "name-cli 1.2.3", or "Name 1.2.3." above a hint.
std::string_view release_in(std::string_view printed) {
  const auto lines = split(printed, '\n');
  for (const auto line : lines | std::views::reverse)
    for (const auto word : split(line, ' '))
      if (word.find_first_of("0123456789") == 0)
        return word.substr(0, word.find_last_not_of('.') + 1);
  return "of an unknown release";
}

Check agent(const CatalogEntry& wanted, const Environment& environment) {
  Check check{std::string{wanted.name}, std::string{wanted.title}};
  const auto program = os::find_program(environment.get(wanted.program_variable).value_or(check.id),
                                        environment, current_folder().value_or("/"));
  const auto remedy =
      fmt::format("to use it, install it or point {} at it", wanted.program_variable);
  if (!program)
    return check.fails(program.error().message, remedy);
  check.path = *program;
  const auto printed = output_of({*program, "--version"}, environment);
  if (!printed)
    return check.fails(printed.error().message, remedy);
  const auto release = release_in(*printed);
  if (release == wanted.tested_version)
    return check.passes(fmt::format("{}, which detach is tested with", release));
  return check.fails(
      fmt::format("{:.40}; detach is tested with {}", release, wanted.tested_version),
      "if a state looks wrong, 'detach state NAME --explain' shows why");
}

Result<Diagnosis> diagnose(const Environment& environment, int supervisor) {
  const Words command{os::sibling_program("detachd"), std::string{diagnose_flag},
                      std::to_string(supervisor)};
  return json::parse<Diagnosis>(TRY(output_of(command, environment)));
}

Checks machine(const Environment& environment, int supervisor, bool needs_tmux) {
  const Check tmux{"tmux", "tmux", needs_tmux};
  const auto found = diagnose(environment, supervisor);
  Checks checks{found ? tmux.judges(found->tmux, "can be used as a transport",
                                    "install tmux, or use the pty transport")
                      : tmux.is(Verdict::unknown, found.error().message)};
  std::ranges::move(check_power(found), std::back_inserter(checks));
  return checks;
}

} // namespace

Checks try_desktop(const Context& context) {
  auto checks = check_power(diagnose(context.environment, getpid()));
  if (os::is_macos)
    std::ranges::move(mac::try_apple_tools(context.client.paths(), context.environment),
                      std::back_inserter(checks));
  return checks;
}

Checks check_runtime(Context& context) {
  // Listing starts the supervisor, which is the test of whether it can start.
  const auto listings = context.list();
  const auto hello = listings ? context.client.greet() : Failure{listings.error()};
  Checks checks{supervisor(hello, context.client.paths())};
  bool needs_tmux = false;
  if (hello)
    checks.insert(checks.end(),
                  {settings(context, needs_tmux), sessions(*listings, context.client.paths())});
  for (const auto& wanted : known_agents())
    checks.push_back(agent(wanted, context.environment));
  const int pid = hello ? hello->pid.value_or(getpid()) : getpid();
  std::ranges::move(machine(context.environment, pid, needs_tmux), std::back_inserter(checks));
  return checks;
}

} // namespace detach::cli::install
