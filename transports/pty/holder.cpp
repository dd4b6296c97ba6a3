#include "transports/pty/holder.hpp"

#include "core/base/version.hpp"
#include "core/platform/exit_watch.hpp"
#include "core/platform/own_process.hpp"
#include "core/platform/pause_point.hpp"
#include "core/store/sessions.hpp"

#include <csignal>

#include <unistd.h>

namespace detach::holder {
namespace {

constexpr std::size_t batch_bytes = 64 * limits::kib;
/// More than a pty holds, and a bound for a program that writes on.
constexpr std::size_t draining_batches = 16;
constexpr Duration first_viewer_time = 2s;
constexpr Duration shutdown_time = 10s;
constexpr Duration pane_drawing_time = 5s;
/// A change is sampled once its frame is likely complete, and at most this often.
constexpr Duration settle_time = 15ms;
constexpr Duration sample_interval = 200ms;
/// From a prompt's text to its Enter, with an agent that draws at once.
constexpr Duration prompt_time = 100ms;
/// Memory is given back once the output has paused, and this often if it never does.
constexpr Duration compact_delay = 1s;
constexpr Duration compact_interval = 10s;

} // namespace

Result<os::Signals> Holder::open_signals() {
  return os::Signals::open({SIGCHLD, SIGTERM, SIGINT, SIGUSR1});
}

Result<Holder::Resources> Holder::acquire(const Launch& launch) {
  auto signals = TRY(open_signals());
  auto log = TRY(RetainedLog::open(launch.session_folder));
  auto files = TRY(RuntimeFiles::create(launch));
  Environment environment{launch.environment};
  if (const auto agent = environment.get("SSH_AUTH_SOCK")) {
    files.use_ssh_agent(launch.cwd / *agent);
    environment.set("SSH_AUTH_SOCK", files.ssh_agent_address().native());
  }
  auto program = TRY(Program::start(launch, environment));
  Run run{.run_token = launch.run_token,
          .holder = os::find_process(getpid()).value_or(os::Process{}).id,
          .program = program.id(),
          .started_at = now()};
  // A program that no record names could never be found again.
  if (auto saved = save_run(launch.session_folder, run); !saved) {
    program.end(SIGKILL, 0ms);
    return Failure{saved.error()};
  }
  return Resources{std::move(signals), std::move(files), std::move(log), std::move(program),
                   std::move(run)};
}

Holder::Holder(const Launch& launch, Resources resources)
    : launch_(launch), signals_(std::move(resources.signals)), files_(std::move(resources.files)),
      log_(std::move(resources.log)), program_(std::move(resources.program)),
      run_(std::move(resources.run)), terminal_(launch.size, launch.history_lines),
      link_(launch.paths, launch.session_folder),
      observed_{.run_token = launch.run_token, .prompted_at = Time{}},
      pixels_(os::terminal_pixels(program_.terminal())),
      hold_output_until_(launch.awaits_viewer ? after(first_viewer_time) : Deadline{}) {}

void Holder::begin(std::optional<PaneHost> pane, Channel viewer) {
  pane_ = std::move(pane);
  if (pane_) {
    hold_output_until_.reset();
    viewers_.add(std::move(viewer), {.size = launch_.size, .pixels = pixels_});
  }
  if (launch_.banner)
    show_earlier_output(launch_.history_lines + launch_.size.rows, *launch_.banner);
}

void Holder::show_earlier_output(std::size_t lines, const std::string& banner) {
  std::string output;
  const auto earlier = log_.take_back(lines);
  for (const auto line : split(earlier, '\n'))
    output.append(line).append("\r\n");
  terminal_.feed(fmt::format("{}\x1b[0;2m[{}]\x1b[m\r\n", output, banner), effects_);
  absorb_effects();
}

Holder::End Holder::serve(int crashes) {
  auto lifeboat = essentials();
  // The viewer in a pane cannot attach again, as a user's would.
  const auto viewers = pane_ ? viewers_.carry() : std::vector<CarriedViewer>{};
  const auto to_pane = viewers.empty() ? os::Fd{} : os::duplicate(viewers.front().channel.fd);
  if (to_pane)
    lifeboat.viewers = {{.channel = {to_pane.get()}, .request = viewers.front().request}};
  net_.emplace(std::move(lifeboat), crashes);
  os::pause_point("holder-serve");

  while (!program_.exit_status() || hold_output_until_) {
    wait();
    if (poll_.readable(signals_.fd()))
      handle_signals();
    if (poll_.readable(program_.terminal()) && reads_output())
      read_output();
    accept_requests();
    advance_viewers();
    for (const auto& command : link_.advance(poll_))
      obey(command);
    input_.write_to(program_.terminal());
    typing_.advance();
    readers_.advance(poll_);
    program_.advance();
    run_timers();
    run_deferred_restart();
  }
  net_.reset();
  finish(*program_.exit_status());
  // tmux takes no more output once the pane's command has ended.
  if (pane_)
    os::ExitWatch{pane_->viewer}.wait(after(pane_drawing_time));
  return {ending_.status, ending_.parked ? std::move(keeper_listener_) : os::Fd{}};
}

void Holder::wait() {
  poll_.clear();
  const int pty_events =
      (reads_output() ? POLLIN : 0) | (input_.is_waiting_for_room() ? POLLOUT : 0);
  poll_.watch(program_.terminal(), static_cast<short>(pty_events));
  poll_.watch(signals_.fd(), POLLIN);
  poll_.watch(files_.listener(), POLLIN);
  for (const auto& connection : connections_)
    poll_.watch(connection.fd(), POLLIN);
  viewers_.prepare(poll_);
  readers_.prepare(poll_);
  typing_.prepare(poll_);
  link_.prepare(poll_);
  program_.prepare(poll_);
  for (const auto deadline :
       {hold_output_until_, sample_at_, compact_at_, restore_size_at_, input_.resume_at()})
    poll_.wake_at(deadline);
  poll_.wait();
}

void Holder::handle_signals() {
  while (const auto signal = signals_.next()) {
    if (signal == SIGCHLD) {
      program_.reap();
    } else if (signal == SIGUSR1) {
      best_effort(files_.restore());
      if (pane_ && !os::exists(launch_.paths.tmux_socket()))
        os::signal_process(pane_->server, SIGUSR1); // It makes its socket again.
    } else {
      // A shutdown signals the program too. A signal for the holder alone is a stray one.
      shutdown_until_ = after(shutdown_time);
    }
  }
}

void Holder::advance_viewers() {
  // From before the keys are passed on, so that what they cause is never dated earlier.
  const auto read_at = now();
  const auto events = viewers_.advance(poll_);
  if (events.typed) {
    observed_.input_at = observed_.typed_at = read_at;
    shutdown_until_.reset();
  }
  if (events.suspend_key)
    program_.continue_after_suspend();
  if (events.probed)
    hold_output_until_.reset();
  if (events.typed || events.left)
    mark_changed();
  if (const auto size = viewers_.wanted_size())
    resize(*size);
}

bool Holder::reads_output() const {
  return !hold_output_until_ && !viewers_.is_pacing() && !output_has_ended_;
}

std::size_t Holder::read_output() {
  // A pty holds only a few reads' worth. Each is parsed at once, so that the program can refill it
  // meanwhile. A short read means that the kernel had no more.
  constexpr std::ptrdiff_t busy_read_bytes = 1024;
  std::array<char, 4 * limits::kib> buffer;
  std::size_t total = 0;
  for (auto count = busy_read_bytes; count >= busy_read_bytes && total < batch_bytes;) {
    count = ::read(program_.terminal(), buffer.data(), buffer.size());
    output_has_ended_ = count == 0 && program_.is_ending();
    if (count <= 0)
      break;
    terminal_.feed({buffer.data(), static_cast<std::size_t>(count)}, effects_);
    total += count;
  }
  if (total == 0)
    return 0;
  output_bytes_ += total;
  observed_.output_at = now();
  absorb_effects();
  return total;
}

void Holder::drain_output() {
  const auto most = output_bytes_ + draining_batches * batch_bytes;
  while (read_output() > 0 && output_bytes_ < most)
    ;
}

void Holder::absorb_effects() {
  if (!effects_.output.empty() || !effects_.queries.empty())
    viewers_.show(effects_);
  log_.append(effects_.retired);
  readers_.notice(effects_.retired);
  if (!effects_.status_reports.empty())
    status_group_ = program_.foreground_group();
  // Each report is published by itself, so that a turn is seen even if it fits between samples.
  for (auto& status : effects_.status_reports)
    if (status != observed_.status) {
      observed_.status = std::move(status);
      observed_.status_at = now();
      publish();
    }
  effects_.output.clear();
  effects_.queries.clear();
  effects_.retired.clear();
  effects_.status_reports.clear();
  effects_.modes_changed = false;
  mark_changed();
}

void Holder::resize(const protocol::WindowSize& window) {
  if (window == protocol::WindowSize{terminal_.size(), pixels_})
    return;
  if (window.size != terminal_.size()) {
    terminal_.resize(window.size, effects_);
    absorb_effects();
    viewers_.resized();
  }
  pixels_ = window.pixels;
  os::set_terminal_size(program_.terminal(), window.size, pixels_);
}

void Holder::mark_changed() {
  if (!sample_at_)
    sample_at_ = std::max(Clock::now() + settle_time, sampled_at_ + sample_interval);
}

void Holder::run_timers() {
  if (is_due(restore_size_at_)) {
    restore_size_at_.reset();
    os::set_terminal_size(program_.terminal(), terminal_.size(), pixels_);
  }
  if (is_due(hold_output_until_))
    hold_output_until_.reset();
  if (is_due(sample_at_)) {
    sample_at_.reset();
    sampled_at_ = Clock::now();
    const auto flushed = log_.flush(terminal_.unretired());
    observed_.log_error = flushed ? std::nullopt : std::optional{flushed.error().message};
    // A prompt's Enter follows in a moment, and the next sample then has both.
    const bool is_mid_prompt = typing_.is_mid_prompt() && now() < observed_.input_at + prompt_time;
    if (!is_mid_prompt)
      publish();
    if (readers_.sample() || is_mid_prompt)
      mark_changed();
    compact_by_ = earliest(compact_by_, after(compact_interval));
    compact_at_ = earliest(compact_by_, after(compact_delay));
  }
  if (is_due(compact_at_)) {
    compact_at_ = compact_by_ = std::nullopt;
    terminal_.compact();
    std::exchange(effects_, {}); // Assigning would keep the strings' capacity.
    os::trim_heap();
  }
}

void Holder::publish() {
  if (!link_.is_linked())
    return;
  auto observation = observed_;
  observation.version = version;
  observation.clients = clients();
  if (!pane_)
    observation.viewed_from = viewers_.outer_sessions();
  observation.screen = terminal_.screen_rows(true);
  observation.bracketed_paste = terminal_.input_modes().bracketed_paste;
  observation.title = terminal_.title();
  observation.foreground = program_.foreground_group();
  if (!link_.publish(std::move(observation)))
    mark_changed();
}

} // namespace detach::holder
