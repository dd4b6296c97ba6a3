// doctor and repair.
#include "cli/install/checks.hpp"
#include "cli/install/payload.hpp"
#include "cli/install/verbs.hpp"
#include "cli/trials/trial.hpp"
#include "core/base/version.hpp"

#include <algorithm>

namespace detach::cli {
namespace install {

Check Check::is(Verdict verdict, std::string finding, std::optional<std::string> advice) const {
  auto judged = *this;
  judged.status = verdict;
  judged.summary = std::move(finding);
  judged.remedy = std::move(advice);
  return judged;
}

Check Check::fails(std::string finding, std::string advice) const {
  return is(required ? Verdict::error : Verdict::warning, std::move(finding), std::move(advice));
}

Check Check::judges(const std::optional<std::string>& problem, std::string fine,
                    std::string advice) const {
  if (!problem)
    return passes(std::move(fine));
  // Errors are written as cause, then remedy.
  const auto end = problem->find("; ");
  return fails(problem->substr(0, end),
               end != std::string::npos ? problem->substr(end + 2) : std::move(advice));
}

Check Check::needs_repair(std::string finding, std::function<Result<>()> how) const {
  auto judged = fails(std::move(finding), "run 'detach repair'");
  judged.mend = std::move(how);
  return judged;
}

Result<> check_is_local(const Context& context) {
  if (context.client.socket() != context.client.paths().daemon_socket())
    return fail(Code::invalid,
                "this is about the installation here; drop --socket or DETACH_SOCKET");
  return {};
}

} // namespace install

namespace verbs {
namespace {

using install::Check;
using install::Checks;
using install::Verdict;

/// A folder that could not be read shows what is wrong inside it only after it is mended.
constexpr int most_rounds = 6;

std::string describe(const Check& check, bool color) {
  constexpr auto colors = spelled("32", "33", "1;31", "2");
  auto verdict = fmt::format("{:<8}", name_of(check.status));
  if (color)
    verdict =
        fmt::format("\x1b[{}m{}\x1b[m", colors[static_cast<std::size_t>(check.status)], verdict);
  auto lines = fmt::format("{} {:<14} {}\n", verdict, check.label, printable(check.summary));
  if (check.remedy)
    lines += fmt::format("{:<24}-> {}\n", "", printable(*check.remedy));
  return lines;
}

Result<> verdict_on(const Checks& checks) {
  const auto worst = std::ranges::find(checks, Verdict::error, &Check::status);
  if (worst == checks.end())
    return {};
  return fail(Code::failed, "{}: {}; {}", worst->label, worst->summary, worst->remedy.value_or(""));
}

Checks installation_checks(Context& context) {
  auto checks = install::check_files(context);
  std::ranges::move(install::check_runtime(context), std::back_inserter(checks));
  if (const auto lacking = os::unsupported_features(); !lacking.empty())
    checks.push_back(Check{"platform", "Platform"}.fails(
        "not supported here: " + join(lacking, ", "),
        "'detach doctor --platform' says what is done instead"));
  return checks;
}

Result<Checks> platform_checks(Context& context) {
  auto checks = TRY(trials::run_all(context.environment));
  std::ranges::move(install::try_desktop(context), std::back_inserter(checks));
  return checks;
}

} // namespace

Result<> doctor(Context& context) {
  TRY(install::check_is_local(context));
  const auto checks = context.arguments.has("platform") ? TRY(platform_checks(context))
                                                        : installation_checks(context);
  auto verdict = verdict_on(checks);
  if (!context.arguments.has("json")) {
    for (const auto& check : checks)
      TRY(print(describe(check, context.uses_color())));
    return verdict;
  }
  const auto id = install::Payload::running().id();
  auto report = json::Value::object();
  report.set("schema", json::encode(1))
      .set("version", json::encode(version))
      .set("build", json::encode(id.value_or("source")))
      .set("payload_id", id ? json::encode(*id) : json::Value{})
      .set("ok", json::encode(verdict.has_value()))
      .set("checks", json::encode(checks));
  TRY(print_line(report.dump()));
  return verdict;
}

Result<> repair(Context& context) {
  TRY(install::check_is_local(context));
  const auto can_mend = [](const Check& check) { return check.mend != nullptr; };
  auto checks = install::check_files(context);
  int round = 0;
  for (; round < most_rounds && std::ranges::any_of(checks, can_mend); ++round) {
    Result<> outcome;
    for (const auto& check : checks) {
      if (!can_mend(check))
        continue;
      if (auto mended = within(check.label, check.mend()); mended)
        TRY(print_line(printable(fmt::format("Repaired {} ({})", check.label, check.summary))));
      else if (outcome)
        outcome = std::move(mended);
    }
    TRY(outcome);
    checks = install::check_files(context);
  }
  TRY(verdict_on(checks));
  return round == 0 ? print_line("Nothing to repair") : Result<>{};
}

} // namespace verbs
} // namespace detach::cli
