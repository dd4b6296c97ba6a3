#include "cli/picking.hpp"

#include "cli/dch/dch.hpp"
#include "cli/remote/hosts.hpp"
#include "cli/remote/link.hpp"
#include "cli/tabs/tabs.hpp"
#include "cli/verbs/starting.hpp"
#include "core/protocol/attach/attachment.hpp"
#include "core/store/programs.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

bool is_attachable(const Record& record) {
  return record.allows(Action::attach);
}

Result<std::optional<protocol::Selector>> pick(Context& context, tui::Choice choice) {
  choice.offers = [&context, offers = std::move(choice.offers)](const Record& record) {
    return context.provider.value_or(record.provider) == record.provider && offers(record);
  };
  if (dch::is_called())
    choice.label = dch::label;
  Surroundings surroundings{context};
  const auto picked = TRY(tui::run_picker(surroundings, std::move(choice)));
  return picked ? std::optional{protocol::Selector{picked->name}} : std::nullopt;
}

} // namespace

Result<> Surroundings::add_hosts() {
  for (const auto& host : TRY(remote::load_hosts(context_.client.paths())))
    if (!context_.link || context_.link->host() != host)
      others_.emplace(host, context_.on(host, false));
  return {};
}

Words Surroundings::hosts() const {
  Words names{""};
  for (const auto& [host, context] : others_)
    names.push_back(host);
  return names;
}

Result<os::Fd> Surroundings::connect(const std::string& host) {
  const auto& context = on(host);
  return context.link ? context.link->connect_in_background() : context.client.connect();
}

Result<os::Fd> Surroundings::run(const std::string& host, const Words& arguments) {
  const auto& context = on(host);
  Words words{"/bin/sh", "-c", R"(exec "$@" 2>&1 </dev/null)", "sh", own_command()};
  if (context.link)
    words.push_back("--host=" + context.link->host());
  else if (context.client.may_be_far())
    words.push_back("--socket=" + context.client.socket().native());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return remote::converse_with(
      {std::move(words), context.environment, current_folder().value_or("/")});
}

Result<std::optional<std::string>> Surroundings::attach(const tui::SessionId& session) {
  const auto visit = TRY(visit_sessions(on(session.host), {session.name}));
  return visit.parting.reason != "signalled" ? std::optional{visit.words()} : std::nullopt;
}

Result<> Surroundings::attach_in_tab(const tui::SessionId& session) {
  return TabOpener{on(session.host)}.open(session.name);
}

Result<protocol::Caller> Surroundings::caller(const std::string& host) {
  auto caller = TRY(describe_caller(on(host), false));
  caller.size = TRY(own_terminal_size());
  return caller;
}

Words Surroundings::folders_in(const Path& parent) const {
  Words names;
  if (context_.link)
    return names;
  std::error_code error;
  for (const auto& entry : os::list_folder(parent))
    if (std::filesystem::is_directory(entry, error))
      names.push_back(entry.filename());
  return names;
}

Result<std::optional<protocol::Selector>> pick_to_attach(Context& context, std::string title,
                                                         std::string last) {
  return pick(context, {std::move(title), is_attachable, std::move(last)});
}

Result<> act_or_pick(Context& context, std::string title,
                     const std::function<Result<>(const protocol::Selector&)>& act) {
  const auto named = TRY(context.session());
  auto outcome = act(named);
  if (outcome || !own_terminal_size())
    return outcome;
  const auto& error = outcome.error();
  // An ambiguous name's error lists the candidates. Outside any session's project, all are.
  const auto is_candidate = [&](const Record& record) {
    return error.code == Code::ambiguous
               ? (error.message + ',').contains(' ' + record.session_name + ',')
               : is_attachable(record);
  };
  const bool is_open =
      error.code == Code::ambiguous ||
      (error.code == Code::not_found && !named.name &&
       std::ranges::any_of(TRY(context.list()), is_candidate, &protocol::Listing::record));
  if (!is_open)
    return outcome;
  if (const auto picked = TRY(pick(context, {std::move(title), is_candidate})))
    return act(*picked);
  return fail(Code::refused, "no session was picked, so nothing was done");
}

} // namespace detach::cli
