// How a holder leaves its image and comes back in another: for an upgrade, and after a crash.
#include "core/base/version.hpp"
#include "core/protocol/envelope.hpp"
#include "transports/pty/holder.hpp"

#include <unistd.h>

namespace detach::holder {
namespace {

/// Long enough that the program sees both sizes.
constexpr Duration repaint_time = 100ms;

Size stretched(Size size) {
  return {size.columns, size.rows + 1};
}

} // namespace

Handoff Holder::essentials() const {
  return {.launch = launch_,
          .run = run_,
          .pty_master = program_.terminal(),
          .pty_slave = program_.terminal_slave(),
          .files = {.folder = files_.carry().folder},
          .pane = pane_,
          .stretched_from = restore_size_at_ ? std::optional{terminal_.size()} : std::nullopt,
          .observed = {.prompted_at = observed_.prompted_at}};
}

Result<> Holder::restart(Channel& client, const protocol::Restart& request) {
  if (!request.force && os::runs_program(getpid(), request.program)) {
    readers_.answer(std::move(client), protocol::ok_line(protocol::Restarted{
                                           launch_.session_name, false, std::string{version}}));
    return {};
  }
  if (program_.is_ending() || deferred_restart_ || hold_output_until_)
    return fail(Code::refused, "{} is starting or ending; try again in a moment",
                launch_.session_name);
  if (!typing_.empty()) {
    deferred_restart_.emplace(std::move(client), request);
    return {};
  }

  auto handoff = essentials();
  handoff.launch.size = terminal_.size();
  handoff.files = files_.carry();
  handoff.viewers = viewers_.carry();
  handoff.terminal = terminal_.snapshot({}) + std::string{terminal_.unfinished()};
  handoff.learned_colors = terminal_.learned_colors();
  handoff.observed = observed_;
  handoff.observed.clients = clients();
  handoff.status_group = status_group_;
  handoff.input = input_.pending();
  handoff.readers = readers_.carry();
  for (const auto& connection : connections_)
    if (connection)
      handoff.connections.push_back(CarriedChannel::of(connection));
  handoff.link = link_.carry();
  handoff.caller = CarriedChannel::of(client);
  // The next image has the screen, and writes it to the log again.
  best_effort(log_.flush(""));
  mark_changed();
  return within(fmt::format("{} goes on as it was", launch_.session_name),
                Result<>{hand_over(request.program, handoff)});
}

void Holder::run_deferred_restart() {
  if (!deferred_restart_ || !typing_.empty())
    return;
  auto [client, request] = *std::exchange(deferred_restart_, {});
  if (const auto restarted = restart(client, request); !restarted)
    readers_.answer(std::move(client), protocol::error_line(restarted.error()));
}

Result<Holder::Resources> Holder::reacquire(const Handoff& handoff) {
  // Nothing that can fail here is worth the program's life.
  const auto& launch = handoff.launch;
  return Resources{
      TRY(open_signals()), RuntimeFiles::adopt(launch, handoff.files),
      RetainedLog::open(launch.session_folder).value_or(RetainedLog{launch.session_folder, {}, 0}),
      Program::adopt({os::adopt(handoff.pty_master), os::adopt(handoff.pty_slave)},
                     handoff.run.program, launch),
      handoff.run};
}

void Holder::resume(const Handoff& handoff) {
  hold_output_until_.reset();
  typing_.skip_agent_start();
  pane_ = handoff.pane;
  if (handoff.terminal) {
    terminal_.feed(*handoff.terminal, effects_);
    effects_ = {};
    for (const auto& color : handoff.learned_colors)
      terminal_.learn_color(color);
    observed_ = handoff.observed;
    status_group_ = handoff.status_group.value_or(program_.foreground_group());
    tmux_clients_ = observed_.clients;
    if (handoff.stretched_from)
      restore_size_at_ = after(repaint_time);
  } else {
    // The release before kept no such time, so a prompt may have been typed until now.
    observed_.prompted_at = handoff.observed.prompted_at.value_or(now());
    // The mirror is empty, and a change of size is the one request to repaint that programs obey.
    auto size = os::terminal_size(program_.terminal()).value_or(launch_.size);
    if (handoff.stretched_from && size == stretched(*handoff.stretched_from))
      size = *handoff.stretched_from;
    terminal_.resize(size, effects_);
    os::set_terminal_size(program_.terminal(), stretched(size), pixels_);
    restore_size_at_ = after(repaint_time);
  }
  const auto ticket = input_.push(handoff.input);
  viewers_.adopt(handoff.viewers);
  readers_.adopt(handoff.readers, ticket);
  for (const auto& connection : handoff.connections)
    connections_.push_back(connection.adopt());
  if (auto link = handoff.link.adopt())
    link_.adopt(std::move(link));
  if (auto caller = handoff.caller.adopt())
    readers_.answer(std::move(caller), protocol::ok_line(protocol::Restarted{
                                           launch_.session_name, true, std::string{version}}));
  mark_changed();
  publish();
}

} // namespace detach::holder
