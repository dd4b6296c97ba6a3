#include "transports/pty/typing_queue.hpp"

#include "core/protocol/envelope.hpp"
#include "core/session/screen_text.hpp"

namespace detach::holder {
namespace {

constexpr Duration agent_start_time = 5s;
/// How long a dialog that is reported has to appear on the screen.
constexpr Duration dialog_drawing_time = 2s;
constexpr Duration dialog_frame_time = 50ms;
/// Agents ignore a key that comes just as a dialog opens.
constexpr Duration deaf_dialog_time = 500ms;
/// How long an agent may leave input unread before a line for it fails.
constexpr Duration agent_reading_time = 20s;
/// Any other program may be busy with something else, and is then typed ahead of.
constexpr Duration program_reading_time = 3s;

/// A shell's or a REPL's line editor leaves the terminal its signal keys. Agents do not, nor do ssh
/// and its like, behind which one may run.
bool may_show_dialog(const DialogGuard& guard, const Recipient& recipient) {
  return !recipient.edits_lines && (guard.is_agent || recipient.is_agent || recipient.is_raw);
}

Submitted stopped_by(const OpenDialog& dialog, Submission outcome) {
  return {outcome, dialog.kind, dialog.question};
}

} // namespace

bool TypingQueue::Entry::has_settled(const OpenDialog& dialog, Duration drawn_for) {
  auto& since = dialog.is_drawn ? drawn_at : reported_at;
  since = since.value_or(Clock::now());
  return is_due(*since + (dialog.is_drawn ? drawn_for : dialog_drawing_time));
}

TypingQueue::TypingQueue(Host& host, const vt::Terminal& terminal, Readers& readers,
                         const Launch& launch)
    : host_(host), terminal_(terminal), readers_(readers), session_name_(launch.session_name),
      agent_starts_until_(launch.is_agent ? after(agent_start_time) : Deadline{}) {}

Result<> TypingQueue::add(Channel& client, TypingRequest request) {
  std::size_t before = host_.traffic().unwritten;
  for (const auto& entry : waiting_)
    before += entry.request.bytes();
  if (!waiting_.empty())
    TRY(check_backlog(before, request.bytes()));
  Sender sender{std::move(client), request.wants_progress()};
  waiting_.push_back({std::move(sender), std::move(request)});
  return {};
}

bool TypingQueue::is_mid_prompt() const {
  return !empty() && waiting_.front().step == Step::enter && waiting_.front().request.is_prompt();
}

void TypingQueue::prepare(os::PollSet& poll) const {
  for (const auto& entry : waiting_) {
    poll.wake_at(entry.sender.progress_due());
    if (&entry == &waiting_.front())
      poll.wake_at(entry.wait ? entry.wait->next_check() : agent_starts_until_);
  }
}

void TypingQueue::advance() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    auto& entry = waiting_.front();
    const auto is_answered = take_steps(entry);
    if (!is_answered)
      readers_.answer(entry.sender.take_channel(), protocol::error_line(is_answered.error()));
    else if (!*is_answered)
      break;
  }
  for (auto& entry : waiting_)
    entry.sender.report_progress();
}

void TypingQueue::finish() {
  for (auto& entry : std::exchange(waiting_, {})) {
    // A program such as a pager may quit at the text alone.
    const bool has_text = entry.step == Step::enter && !entry.request.guard->is_agent &&
                          host_.traffic().unwritten == 0;
    readers_.answer(
        entry.sender.take_channel(),
        has_text ? protocol::ok_line()
                 : protocol::error_line(
                       fail(Code::ended, "the session ended before it had read all of the input")));
  }
}

Result<bool> TypingQueue::take_steps(Entry& entry) {
  if (entry.step == Step::begin)
    return begin(entry);
  const auto verdict = entry.wait->check(host_.traffic(), Clock::now());
  if (verdict == DrawingWait::Verdict::waiting)
    return false;
  if (verdict == DrawingWait::Verdict::never_read && entry.request.guard->is_agent)
    return fail(
        Code::timed_out, "{0} has not read its terminal for {1}, so {2}; see 'detach read {0}'",
        session_name_, format_duration(agent_reading_time),
        entry.step == Step::enter ? "the text's Enter was not pressed" : "nothing was typed");
  if (entry.request.sight)
    return press(entry);
  return entry.step == Step::enter ? type_enter(entry) : type_text(entry);
}

Result<bool> TypingQueue::begin(Entry& entry) {
  const auto& request = entry.request;
  if (entry.sender.has_given_up())
    return true;
  if (const auto traffic = host_.traffic(); request.sight)
    return traffic.unwritten + traffic.unread > 0 ? wait_for_drawing(entry, Step::text)
                                                  : press(entry);
  if (request.line() != nullptr && agent_is_starting(request))
    return false;
  const auto recipient = host_.recipient();
  if (!request.guard || !may_show_dialog(*request.guard, recipient)) {
    const auto plan = [&](const auto& input) { return plan_keystrokes(input, recipient); };
    const auto strokes = TRY(std::visit(plan, request.input));
    if (request.is_prompt())
      host_.note_prompt();
    return type_and_answer(entry, strokes, {});
  }
  const auto traffic = host_.traffic();
  const LastInput input{host_.last_input_at(), host_.last_input_at() == prompt_submitted_at_,
                        host_.status(), host_.last_status_at()};
  if (traffic.unwritten + traffic.unread > 0 || may_move_dialog(input, now()))
    return wait_for_drawing(entry, Step::text);
  return type_text(entry);
}

Result<bool> TypingQueue::type_text(Entry& entry) {
  const auto& guard = *entry.request.guard;
  const auto& text = entry.request.line()->text;
  if (entry.sender.has_given_up())
    return true;
  const auto dialog = look(guard, "");
  const bool chooses =
      dialog && guard.allows_choice && is_choice_key(text, dialog->question, guard.prompts);
  if (dialog && !entry.has_settled(*dialog, chooses ? deaf_dialog_time : dialog_frame_time))
    return wait_for_drawing(entry, Step::text);
  auto recipient = host_.recipient();
  if (chooses)
    return type_and_answer(entry, TRY(plan_keystrokes(protocol::Keys{{text}}, recipient)),
                           stopped_by(*dialog, Submission::chose));
  if (dialog)
    return type_and_answer(entry, {}, stopped_by(*dialog, Submission::blocked));
  if (text.empty())
    return type_and_answer(entry, {"\r"}, {});
  if (guard.input_seen && host_.last_input_at() > *guard.input_seen)
    return type_and_answer(entry, {}, {Submission::blocked, "input"});

  recipient.is_agent |= guard.is_agent;
  const auto line = TRY(plan_line(text, recipient));
  if (entry.request.is_prompt())
    host_.note_prompt();
  TRY(host_.type({line}));
  entry.reported_at = entry.drawn_at = std::nullopt;
  entry.stale_at = after(agent_reading_time);
  return wait_for_drawing(entry, Step::enter);
}

Result<bool> TypingQueue::type_enter(Entry& entry) {
  // A sender that has only just gone may be a supervisor that crashed, whose prompt still stands.
  // One that went long ago has reported a failure.
  if (is_due(entry.stale_at) && entry.sender.has_given_up())
    return true;
  const auto dialog = look(*entry.request.guard, entry.request.line()->text);
  if (dialog && !entry.has_settled(*dialog, 0ms))
    return wait_for_drawing(entry, Step::enter);
  if (dialog)
    return type_and_answer(entry, {}, stopped_by(*dialog, Submission::withheld));
  TRY(type_and_answer(entry, {"\r"}, {}));
  if (entry.request.is_prompt())
    prompt_submitted_at_ = host_.last_input_at();
  return true;
}

Result<bool> TypingQueue::press(Entry& entry) {
  if (entry.sender.has_given_up())
    return true;
  auto& sight = *entry.request.sight;
  host_.drain_output();
  const bool is_undisturbed =
      host_.last_input_at() == sight.input_at && host_.last_status_at() == sight.status_at;
  if (entry.step == Step::enter)
    return is_undisturbed ? type_and_answer(entry, {"\r"}, {Submission::chose})
                          : type_and_answer(entry, {}, {Submission::withheld});
  const auto lines = screen_lines(terminal_.screen_rows(false));
  const auto last_lines = std::span{lines}.last(std::min(lines.size(), sight.lines.size()));
  if (!is_undisturbed || !std::ranges::equal(last_lines, sight.lines))
    return type_and_answer(entry, {}, {Submission::blocked});

  auto recipient = host_.recipient();
  recipient.is_agent = true;
  if (const auto* keys = std::get_if<protocol::Keys>(&entry.request.input))
    return type_and_answer(entry, TRY(plan_keystrokes(*keys, recipient)), {Submission::chose});
  // Typed one by one, its letters could be the keys of choices.
  if (!recipient.modes.bracketed_paste)
    return fail(Code::refused, "{} takes no paste, so the text was not typed", session_name_);
  TRY(host_.type({TRY(plan_line(entry.request.line()->text, recipient))}));
  sight.input_at = host_.last_input_at();
  return wait_for_drawing(entry, Step::enter);
}

Result<bool> TypingQueue::type_and_answer(Entry& entry, const Keystrokes& strokes,
                                          const Submitted& outcome) {
  const bool is_submit = entry.request.guard && entry.request.guard->is_submit;
  if (!is_submit)
    TRY(check_submitted(outcome, session_name_));
  prompt_submitted_at_.reset();
  const auto ticket = strokes == Keystrokes{} ? InputQueue::Ticket{} : TRY(host_.type(strokes));
  const auto progress_due = entry.sender.progress_due();
  readers_.answer_when_delivered(entry.sender.take_channel(), ticket, progress_due,
                                 is_submit ? protocol::ok_line(outcome) : protocol::ok_line());
  return true;
}

bool TypingQueue::wait_for_drawing(Entry& entry, Step next) {
  const auto traffic = host_.traffic();
  const auto patience = entry.request.guard->is_agent ? agent_reading_time : program_reading_time;
  entry.step = next;
  const auto pause = next == Step::enter ? entry.request.guard->pause : 0ms;
  entry.wait.emplace(patience, pause, traffic.output, Clock::now()).check(traffic, Clock::now());
  return false;
}

/// An agent loses an Enter that comes before it has set up its terminal, and its first screen may
/// be a dialog.
bool TypingQueue::agent_is_starting(const TypingRequest& request) const {
  if (!agent_starts_until_ || is_due(agent_starts_until_) || !host_.status().empty())
    return false;
  if (!terminal_.input_modes().bracketed_paste)
    return true;
  return request.guard && first_applying(request.guard->rules,
                                         screen_lines(terminal_.screen_rows(false))) == nullptr;
}

std::optional<OpenDialog> TypingQueue::look(const DialogGuard& guard, std::string_view typed) {
  // Judging takes a few milliseconds, in which a dialog may open.
  constexpr int most_looks = 3;
  std::optional<OpenDialog> dialog;
  host_.drain_output();
  for (int looks = 0; !dialog && looks < most_looks && may_show_dialog(guard, host_.recipient());
       ++looks) {
    const auto judged = host_.traffic().output;
    dialog = find_dialog(
        {guard.rules, terminal_.screen_rows(false), host_.status(), guard.is_agent, typed});
    host_.drain_output();
    if (host_.traffic().output == judged)
      break;
  }
  return dialog;
}

} // namespace detach::holder
