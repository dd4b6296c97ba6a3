// The requests about a session that leave it as it is.
#include "actors/session/retained_answers.hpp"
#include "actors/session/session.hpp"
#include "actors/session/setting_up.hpp"
#include "core/store/manifest.hpp"
#include "providers/checkpoint/mirrors.hpp"

namespace detach {
namespace {

/// A holder needs a moment to put its socket back, or to report that it has ended.
constexpr int reach_attempts = 150;
constexpr Duration reach_pause = 20ms;
constexpr std::size_t most_tickets = 8;
/// How long an agent may take to begin on a prompt. Most of its commands start no turn at all.
constexpr Duration prompt_patience = 5s;
constexpr Duration command_patience = 1s;

Result<> check_awake(const SessionFacts& facts) {
  if (!facts.is_parked())
    return {};
  return fail(Code::parked, "{0} is parked; 'detach resume -d {0}' wakes it",
              facts.meta().session_name);
}

msg::TerminalResponse hand_over_to(Channel holder, std::optional<std::string> request = {}) {
  return msg::HandOver{std::make_shared<Channel>(std::move(holder)), std::move(request)};
}

} // namespace

Result<> Session::serve(const msg::Inspect&, const Reply<protocol::Listing>& reply) {
  recheck([this, reply] {
    if (!summary_.record.allows(Action::remove)) {
      reply(listing());
      return;
    }
    scope_.offload(
        [folder = paths_.session(facts_.meta())] {
          return holds_only_copy(folder) || checkpoint::holds_only_rows(folder);
        },
        [reply, shown = listing()](bool only_copy) mutable {
          shown.only_copy = only_copy;
          reply(shown);
        });
  });
  return {};
}

Result<> Session::serve(const msg::GetState&, const Reply<protocol::StateReport>& reply) {
  update();
  auto evidence = explain_activity(activity_evidence(facts_), now());
  if (activity_.source == "prompt") {
    for (auto& line : evidence)
      line.front() = ' ';
    evidence.push_back(
        fmt::format("* {:<12}it has been given one, and is about to begin", activity_.source));
  }
  if (const auto& error = circumstances_.settings.rules_error)
    evidence.push_back("! your screen rules are ignored: " + error->message);
  reply(protocol::StateReport{activity_.state, std::move(evidence)});
  return {};
}

Result<> Session::serve(const msg::AwaitState& call, const Reply<protocol::StateReport>& reply) {
  TRY(waiters_.add(call, reply));
  update();
  return {};
}

Result<> Session::serve(const msg::Report& call, const Reply<>& reply) {
  const auto& word = call.request.state;
  const auto state = protocol::parse_state(word).value_or(State::unknown);
  if (state == State::unknown && word != "clear")
    return fail(Code::invalid, "'{}' cannot be reported; say working, idle, blocked, done or clear",
                word);
  if (!facts_.is_running())
    return refuse(Action::attach, summary_.record);
  facts_.memo.report = word == "clear" ? std::nullopt : std::optional{Signal{state, now()}};
  update();
  reply({});
  return {};
}

const PromptsActor& Session::updated_prompts() {
  const auto& prompts = prompts_.started();
  update();
  return prompts;
}

Result<> Session::serve(msg::Ask call, const Reply<protocol::Answer>& reply) {
  if (facts_.is_unknown())
    return refuse(Action::attach, summary_.record);
  TRY(check_awake(facts_));
  // In a shell, the agent may have been started since the last look.
  agent_watch_.refresh([this, call = std::move(call), reply] {
    ++facts_.asks;
    request(updated_prompts(), call, no_timeout,
            [this, reply](const Result<protocol::Answer>& answer) {
              facts_.asks = std::max(facts_.asks - 1, 0);
              if (answer && answer->submitted)
                facts_.memo.taken_at = now();
              update();
              reply(answer);
            });
  });
  return {};
}

Result<> Session::serve(msg::Choose call, const Reply<protocol::Chosen>& reply) {
  if (facts_.is_unknown())
    return refuse(Action::attach, summary_.record);
  agent_watch_.refresh([this, call = std::move(call), reply] {
    request(updated_prompts(), call, no_timeout,
            [this, reply](const Result<protocol::Chosen>& chosen) {
              // It may be the next dialog with the same words, so an id gets only one answer.
              const auto& open = summary_.record.question;
              if (chosen && open && open->id == chosen->question.id)
                ++facts_.memo.spent_questions;
              update();
              reply(chosen);
            });
  });
  return {};
}

Result<> Session::handle(msg::NoteTicket message, const Reply<>& reply) {
  auto& tickets = facts_.memo.tickets;
  std::erase_if(tickets,
                [&](const AskTicket& noted) { return noted.ticket == message.ticket.ticket; });
  tickets.push_back(std::move(message.ticket));
  if (tickets.size() > most_tickets) {
    facts_.memo.tickets_since = tickets.front().submitted_at + 1ms;
    tickets.erase(tickets.begin());
  }
  tell_memo();
  reply({});
  return {};
}

Result<> Session::serve(msg::UseTerminal call, const Reply<msg::TerminalResponse>& reply) {
  auto* text = std::get_if<protocol::Send>(&call.request);
  if (text != nullptr || std::holds_alternative<protocol::Keys>(call.request) ||
      std::holds_alternative<protocol::Attach>(call.request))
    TRY(check_awake(facts_));
  const bool has_agent = facts_.is_agent || facts_.meta().provider.is_agent();
  if (text == nullptr || !text->enter || !has_agent || !summary_.record.allows(Action::attach))
    return reach_terminal(call.request, reply, 1);
  run_prompt({std::move(*text), {}, call.client}, reply);
  return {};
}

void Session::run_prompt(msg::Run call, const Reply<msg::TerminalResponse>& reply) {
  if (is_setting_up(facts_)) {
    reply(fail(Code::refused, "{} is still being set up; use ask, which waits, or send", name_));
    return;
  }
  // The agent's own files may tell of a dialog that nothing else shows.
  agent_watch_.refresh([this, call = std::move(call), reply] {
    const auto text = trim(call.request.text);
    const bool is_command = text.empty() || text.starts_with('/') || text.starts_with('!');
    const PendingPrompt prompt{now(), is_command ? command_patience : prompt_patience};
    request(updated_prompts(), call, no_timeout,
            [this, prompt, reply](const Result<bool>& is_prompt) {
              if (!reply.check(is_prompt))
                return;
              if (*is_prompt && facts_.meta().conversation)
                facts_.memo.prompt = prompt;
              update();
              reply(msg::Lines{});
            });
  });
}

Result<> Session::reach_terminal(const msg::TerminalRequest& wanted,
                                 const Reply<msg::TerminalResponse>& reply, int attempt) {
  const auto& record = summary_.record;
  const bool attaches = std::holds_alternative<protocol::Attach>(wanted);
  const bool kicks = std::holds_alternative<protocol::Kick>(wanted);
  const bool has_holder = record.allows(Action::attach) && facts_.is_running();
  // Clients and splits outlast the program.
  const bool outlasts =
      ((attaches && facts_.pane.has_splits) || kicks) && facts_.pane.evidence == PaneEvidence::ours;
  if (!facts_.launching && (outlasts || (has_holder && pane_ && (attaches || kicks)))) {
    reach_pane(wanted, reply);
    return {};
  }
  if (!has_holder && !facts_.launching) {
    if (!is_answered_from_log(wanted))
      return refuse(Action::attach, record);
    scope_.offload(
        std::bind_front(answer_from_log, wanted, paths_.session(facts_.meta()), facts_.meta().size),
        reply);
    return {};
  }
  auto holder = link_.reach();
  if (!holder && attempt == reach_attempts)
    return fail(Code::failed, "cannot reach the holder of {}: {}", name_, holder.error().message);
  if (!holder) {
    scope_.later(reach_pause,
                 [=, this] { reply.check(reach_terminal(wanted, reply, attempt + 1)); });
    return {};
  }
  // An agent may run where the supervisor cannot see it, as behind ssh.
  std::optional<std::string> guarded;
  if (const auto* text = std::get_if<protocol::Send>(&wanted); text != nullptr && text->enter)
    guarded =
        protocol::request_body(
            holder::GuardedSend{*text, dialog_rules(facts_, *circumstances_.settings.rules),
                                circumstances_.settings.rules->prompts_of(facts_.agent.program)})
            .dump();
  reply(hand_over_to(std::move(*holder), std::move(guarded)));
  return {};
}

void Session::reach_pane(const msg::TerminalRequest& wanted,
                         const Reply<msg::TerminalResponse>& reply) {
  const auto* attach = std::get_if<protocol::Attach>(&wanted);
  const auto finish = [this, reply, attaches = attach != nullptr] {
    if (!attaches) {
      reply(msg::Lines{});
      return;
    }
    pane_.open_viewer(facts_.stored.run.value_or(Run{}), [reply](Result<Channel> viewer) {
      if (reply.check(viewer))
        reply(hand_over_to(std::move(*viewer)));
    });
  };
  if (attach != nullptr)
    link_.send(holder::Viewed{
        {}, attach->read_only ? std::nullopt : attach->ssh_auth_sock, attach->inside});
  pane_.recheck([this, reply, finish, kicks = attach == nullptr || attach->alone] {
    const auto evidence = facts_.pane.evidence;
    if (evidence != PaneEvidence::ours && evidence != PaneEvidence::wrong_token)
      reply(refuse(Action::attach, summary_.record));
    else if (kicks)
      pane_.kick(finish);
    else
      finish();
  });
}

} // namespace detach
