// Types the headless verbs' input in the order it came, and keeps it out of dialogs.
//
// A guarded line goes in two steps, each after a look at the screen: its text, and its Enter once
// the program has read the text and drawn. Only the holder can do that, since only here does
// nothing come between the look and the key. Other requests wait meanwhile.
#pragma once

#include "core/session/open_dialog.hpp"
#include "transports/pty/drawing_wait.hpp"
#include "transports/pty/program.hpp"
#include "transports/pty/readers.hpp"
#include "transports/pty/typing_request.hpp"
#include "transports/pty/typist.hpp"

namespace detach::holder {

class TypingQueue {
public:
  /// The rest of the holder.
  class Host {
  public:
    virtual ~Host() = default;

    /// Brings the mirror up to all that the program has written.
    virtual void drain_output() = 0;
    virtual Traffic traffic() const = 0;
    virtual Recipient recipient() const = 0;
    /// The last OSC 7501 of the program that has the terminal now.
    virtual std::string_view status() const = 0;
    virtual Time last_input_at() const = 0;
    virtual Time last_status_at() const = 0;
    /// Comes before a prompt's text is typed.
    virtual void note_prompt() = 0;
    /// Writes at once what the terminal has room for.
    virtual Result<InputQueue::Ticket> type(const Keystrokes& strokes) = 0;
  };

  TypingQueue(Host& host, const vt::Terminal& terminal, Readers& readers, const Launch& launch);

  /// Takes `client` over unless it fails.
  Result<> add(Channel& client, TypingRequest request);
  bool empty() const { return waiting_.empty(); }
  /// It has typed the text of an `ask` or of the queue, and not yet the Enter.
  bool is_mid_prompt() const;
  /// For a holder that goes on with an agent that started earlier.
  void skip_agent_start() { agent_starts_until_.reset(); }

  void prepare(os::PollSet& poll) const;
  void advance();
  /// The program has ended.
  void finish();

private:
  enum class Step : std::uint8_t { begin, text, enter };

  struct Entry {
    Sender sender;
    TypingRequest request;
    Step step = Step::begin;
    std::optional<DrawingWait> wait = {};
    Deadline stale_at = {};
    /// When a dialog was first reported, and first seen on the screen.
    std::optional<Clock::time_point> reported_at = {};
    std::optional<Clock::time_point> drawn_at = {};

    /// False while `dialog` may be half drawn, or answered and about to go.
    bool has_settled(const OpenDialog& dialog, Duration drawn_for);
  };

  // Each of these says whether the entry has been answered.
  Result<bool> take_steps(Entry& entry);
  Result<bool> begin(Entry& entry);
  Result<bool> type_text(Entry& entry);
  Result<bool> type_enter(Entry& entry);
  Result<bool> press(Entry& entry);
  Result<bool> type_and_answer(Entry& entry, const Keystrokes& strokes, const Submitted& outcome);
  bool wait_for_drawing(Entry& entry, Step next);

  bool agent_is_starting(const TypingRequest& request) const;
  std::optional<OpenDialog> look(const DialogGuard& guard, std::string_view typed);

  Host& host_;
  const vt::Terminal& terminal_;
  Readers& readers_;
  const std::string& session_name_;
  Deadline agent_starts_until_;
  std::optional<Time> prompt_submitted_at_;
  std::list<Entry> waiting_;
};

} // namespace detach::holder
