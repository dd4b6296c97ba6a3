// A `send`, `keys`, `submit` or `press` that a holder has accepted and not yet typed.
#pragma once

#include "core/base/json.hpp"
#include "core/protocol/channel.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "transports/holder_protocol.hpp"

#include <variant>

namespace detach::holder {

/// Queues an item if one is `due`, to show a sender that the holder is not frozen.
void queue_progress(Channel& channel, Deadline& due);

/// The client of a request that is answered once its input has been typed.
class Sender {
public:
  Sender(Channel channel, bool wants_progress);

  /// It has closed its connection, and so has been told that the request failed, or nothing.
  bool has_given_up();
  void report_progress();
  Deadline progress_due() const { return progress_due_; }
  Channel take_channel() { return std::move(channel_); }

private:
  Channel channel_;
  Deadline progress_due_;
};

/// How to keep text and its Enter out of a dialog.
struct DialogGuard {
  std::vector<ScreenRule> rules;
  bool is_agent = false;
  bool allows_choice = false;
  /// A dialog is answered with `Submitted`, and not with an error.
  bool is_submit = false;
  std::optional<Time> input_seen;
  Words prompts;
  Duration pause{};
};

struct TypingRequest {
  std::variant<protocol::Send, protocol::Keys> input;
  std::optional<DialogGuard> guard;
  /// The input is meant for this dialog, and for no other.
  std::optional<Sight> sight;

  static bool is_one(std::string_view op);
  static Result<TypingRequest> decode(json::View request);

  /// Null for `Keys`, and for text without Enter.
  const protocol::Send* line() const;
  /// It is an `ask`'s or the queue's, and not a `run`'s.
  bool is_prompt() const { return guard && guard->is_submit && !guard->allows_choice; }
  bool wants_progress() const;
  /// About what it takes of memory.
  std::size_t bytes() const;
};

} // namespace detach::holder
