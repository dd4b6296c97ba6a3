// scan, watch and adopt.
#include "cli/tabs/launchers.hpp"
#include "cli/verbs/keep.hpp"
#include "cli/verbs/relaunch.hpp"
#include "cli/views.hpp"
#include "core/protocol/attach/attachment.hpp"
#include "core/protocol/outside_requests.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <thread>

namespace detach::cli::verbs {
namespace {

constexpr Duration release_time = 2min;
constexpr Duration release_check_interval = 1s;

template <class Request>
Result<std::vector<ScanRecord>> outsiders(Context& context) {
  auto agents = TRY(json::decode<protocol::Outsiders>(
                        TRY(context.client.call(Request{}, {.repeatable = true}))))
                    .agents;
  std::erase_if(agents, [&](const ScanRecord& agent) {
    return context.provider.value_or(agent.provider) != agent.provider;
  });
  return agents;
}

Result<> print_table(const Context& context, const std::vector<ScanRecord>& agents) {
  return print(outsider_table(agents, {.color = context.uses_color(),
                                       .home = context.environment.get("HOME").value_or("")}));
}

Result<std::string> setting(Context& context, const std::string& key) {
  std::string value;
  const auto take = [&](json::View item) -> Result<> {
    value = item["value"].text();
    return {};
  };
  TRY(context.client.call(protocol::Configure{key}, {.repeatable = true, .on_item = take}));
  return value;
}

Result<> show_watch(Context& context) {
  const bool is_on = TRY(setting(context, "watch")) == "on";
  const auto terminals = TRY(setting(context, "watch-terminals"));
  const auto agents = TRY(outsiders<protocol::Watched>(context));
  if (context.arguments.has("json"))
    return print_line(json::Value::object()
                          .set("schema", json::encode(1))
                          .set("watch", json::encode(is_on))
                          .set("terminals", json::encode(terminals))
                          .set("agents", json::encode(agents))
                          .dump());
  if (!is_on)
    return print_line("Watch is off");
  TRY(print_line(printable(fmt::format("Watch is on{}: {} outside detach",
                                       terminals.empty() ? "" : " in " + terminals,
                                       several(agents.size(), "agent")))));
  return agents.empty() ? Result<>{} : print_table(context, agents);
}

} // namespace

void await_shared_daemon(const ProviderName& provider, const std::function<bool()>& attempt) {
  if (attempt())
    return;
  const auto* known = find_agent(provider);
  remark(fmt::format(
      "waiting for {}'s shared daemon to let go of a conversation, which takes about a minute",
      known != nullptr ? known->title : name_of(provider)));
  for (const auto deadline = after(release_time); !attempt() && !is_due(deadline);)
    std::this_thread::sleep_for(release_check_interval);
}

Result<> scan(Context& context) {
  const auto agents = TRY(outsiders<protocol::Scan>(context));
  if (!context.arguments.has("json"))
    return agents.empty() ? print_line("No agents run outside detach")
                          : print_table(context, agents);
  for (const auto& agent : agents)
    TRY(print_line(json::dump(agent)));
  return {};
}

Result<> watch(Context& context) {
  const auto& action = context.arguments.operands.front();
  const auto terminals = context.arguments.values("terminal");
  if (action != "on" && action != "off" && action != "status")
    return fail(Code::invalid, "'{}' is none of on, off and status", action);
  if (action != "on" && !terminals.empty())
    return fail(Code::invalid, "--terminal goes with 'detach watch on'");
  if (!terminals.empty()) {
    const auto chosen = join(terminals, ",");
    const auto known = launcher_names();
    for (const auto name : split(chosen, ','))
      if (name != "all" && std::ranges::count(known, trim(name)) == 0)
        remark(fmt::format("'{}' is none of {}, so it must be as 'detach scan' shows it", name,
                           join(known, ", ")));
    TRY(context.client.call(protocol::Configure{"watch-terminals", chosen == "all" ? "" : chosen},
                            {.repeatable = true}));
  }
  if (action != "status")
    TRY(context.client.call(protocol::Configure{"watch", action}, {.repeatable = true}));
  return show_watch(context);
}

Result<> adopt(Context& context) {
  const auto& operand = context.arguments.operands.front();
  const auto pid = parse_number<int>(operand);
  if (!pid)
    return fail(Code::invalid, "'{}' is not a pid; 'detach scan' shows them", operand);
  const auto agents = TRY(outsiders<protocol::Scan>(context));
  const auto agent = std::ranges::find(agents, *pid, &ScanRecord::pid);
  if (agent == agents.end())
    return fail(Code::not_found,
                "process {} is no agent that runs outside detach; see 'detach scan'", *pid);
  TRY(check_adoptable(*agent));
  TRY(confirm(context, fmt::format("End {} (pid {}) in {} and resume it in detach? A draft in its "
                                   "input box is lost.",
                                   name_of(agent->provider), *pid, agent->cwd.native())));
  const bool attaching = !context.arguments.has("detach") && own_terminal_size();
  auto caller = TRY(describe_caller(context, false));
  const protocol::Adopt request{agent->key, std::move(caller)};
  const std::string name{
      TRY(context.client.call(request, unhurried))["record"]["session_name"].text()};
  Result<protocol::Relaunched> resumed;
  const auto resume = [&] {
    resumed = relaunch<protocol::Resume>(context, {name}, attaching);
    return resumed || resumed.error().code != Code::refused;
  };
  if (agent->evidence == Evidence::shared_daemon)
    await_shared_daemon(agent->provider, resume);
  else
    resume();
  if (!resumed)
    return fail(resumed.error().code, "{}; try again with 'detach resume {}'",
                resumed.error().message, name);
  return present(context, *resumed, attaching);
}

} // namespace detach::cli::verbs
