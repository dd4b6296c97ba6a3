#include "cli/attachment.hpp"

#include "cli/user_terminal.hpp"
#include "core/json_fields.hpp"
#include "core/os/signals.hpp"

#include <csignal>

#include <unistd.h>

namespace detach::cli {
namespace {

/// Keys are read this far ahead of a program that is busy, so that the detach key still works.
constexpr std::size_t input_backlog_bytes = 16 * limits::mib;
/// Well within the second after which the holder takes a viewer for stalled.
constexpr Duration progress_interval = 200ms;
/// How long the last input may wait for a program that takes none of it.
constexpr Duration delivery_patience = 3s;

class Attachment {
public:
  Attachment(Channel holder, os::Signals signals, bool read_only)
      : holder_(std::move(holder)), signals_(std::move(signals)), read_only_(read_only) {}

  Result<protocol::Parting> run() {
    terminal_.probe();
    send_size();
    auto outcome = take_frames();
    while (outcome && !parting_)
      outcome = turn();
    terminal_.leave(farewell_);
    TRY(outcome);
    TRY(deliver_last_input());
    return *parting_;
  }

private:
  Result<> turn() {
    poll_.clear();
    const int events = (terminal_.is_behind() ? 0 : POLLIN) | (holder_.unsent() > 0 ? POLLOUT : 0);
    poll_.watch(holder_.fd(), static_cast<short>(events));
    poll_.watch(signals_.fd(), POLLIN);
    terminal_.prepare(poll_, holder_.unsent() < input_backlog_bytes);
    poll_.wait();

    if (poll_.readable(signals_.fd()))
      handle_signals();
    for (const auto& input : TRY(terminal_.read(poll_)))
      pass_on(input);
    if (!holder_.flush())
      holder_.discard_unsent();
    if (!parting_ && !terminal_.is_behind() && poll_.readable(holder_.fd())) {
      if (!holder_.receive())
        return fail(Code::disconnected, "lost the session's holder; see 'detach list'");
      TRY(take_frames());
    }
    if (TRY(terminal_.flush()) && terminal_.is_behind() && is_due(progress_due_)) {
      holder_.queue_frame(FrameKind::progress);
      progress_due_ = after(progress_interval);
    }
    return {};
  }

  void handle_signals() {
    while (const auto signal = signals_.next()) {
      if (signal == SIGWINCH || signal == SIGCONT)
        send_size();
      else
        parting_ = {"detached"};
    }
  }

  void send_size() {
    if (const auto size = own_terminal_size())
      holder_.queue_frame(FrameKind::size, json::dump(*size));
  }

  void pass_on(const TerminalInput& input) {
    if (parting_)
      return;
    if (!input.frame)
      parting_ = {"detached"};
    else if (!read_only_)
      holder_.queue_frame(*input.frame, input.bytes);
  }

  Result<> take_frames() {
    while (const auto frame = TRY(holder_.next_frame())) {
      if (frame->kind == FrameKind::output) {
        terminal_.write(frame->payload);
        if (next_farewell_)
          farewell_ = *std::exchange(next_farewell_, {});
      } else if (frame->kind == FrameKind::farewell) {
        next_farewell_ = frame->payload;
      } else if (frame->kind == FrameKind::resync) {
        terminal_.write(std::exchange(farewell_, {}));
      } else if (frame->kind == FrameKind::end) {
        parting_ = TRY(json::parse<protocol::Parting>(frame->payload));
      }
    }
    return {};
  }

  Result<> deliver_last_input() {
    while (parting_->reason == "detached" && holder_.flush() && holder_.unsent() > 0)
      if (!os::wait_for(holder_.fd(), POLLOUT, after(delivery_patience)))
        return fail(Code::failed, "detached, but the program never read the last {} bytes of input",
                    holder_.unsent());
    return {};
  }

  Channel holder_;
  os::Signals signals_;
  bool read_only_;
  UserTerminal terminal_;
  os::PollSet poll_;
  /// Undoes all that has been written to the terminal, and all up to the next output.
  std::string farewell_;
  std::optional<std::string> next_farewell_;
  std::optional<protocol::Parting> parting_;
  Deadline progress_due_ = after(0ms);
};

} // namespace

Result<Size> own_terminal_size() {
  if (isatty(STDIN_FILENO) != 1 || isatty(STDOUT_FILENO) != 1)
    return fail(Code::refused,
                "attaching needs a terminal; from a script, use -d or 'detach spawn'");
  const auto size = os::terminal_size(STDOUT_FILENO).value_or(Size{});
  return Size{std::min(size.columns, limits::screen_side),
              std::min(size.rows, limits::screen_side)};
}

Result<protocol::Parting> relay(Channel holder, bool read_only) {
  auto signals = TRY(os::Signals::open({SIGWINCH, SIGCONT, SIGTERM, SIGHUP, SIGINT, SIGQUIT}));
  return Attachment{std::move(holder), std::move(signals), read_only}.run();
}

} // namespace detach::cli
