// The calls that wait for a session to do something: `wait --state`, and the queue of `ask`s.
#pragma once

#include "actors/call.hpp"
#include "actors/session/ask.hpp"
#include "actors/session/holder_link.hpp"

#include <list>

namespace detach {

class Waiters {
public:
  Result<> await_state(const Call& call);
  Result<> ask(const Call& call);
  bool is_asked() const { return !asks_.empty(); }

  /// Moves the first `ask` on. Their outcomes wait in `deliver`, so that the session can publish
  /// its record first and no caller is ahead of `list`. True if one has taken a reply.
  bool advance_asks(const SessionFacts& facts, const Activity& activity, const ScreenRules& rules,
                    HolderLink& link);
  void deliver(const SessionFacts& facts, const Activity& activity);
  std::optional<Time> wake_at() const;

private:
  struct StateWaiter {
    Call call;
    std::vector<State> states;
    std::optional<Time> deadline;
  };

  struct Asker {
    Call call;
    Asking ask;
    std::optional<Time> deadline;
    std::optional<std::string> ticket;
  };

  struct Receipt {
    std::string ticket;
    /// None if the prompt was never submitted.
    std::optional<Result<protocol::Answer>> outcome;
  };

  /// False if the prompt is still to be asked.
  Result<bool> rejoin(const Call& call, const protocol::Ask& request);
  void keep_receipt(const Asker& asker, std::optional<Result<protocol::Answer>> outcome);

  std::list<StateWaiter> state_waiters_;
  std::list<Asker> asks_;
  std::list<Receipt> receipts_;
  std::vector<std::pair<Call, Result<protocol::Answer>>> outcomes_;
  std::optional<Time> ask_wakes_at_;
};

} // namespace detach
