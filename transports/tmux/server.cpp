#include "transports/tmux/server.hpp"

#include "core/base/json_fields.hpp"
#include "core/platform/restrictions.hpp"
#include "core/platform/socket.hpp"
#include "transports/tmux/look.hpp"
#include "transports/tmux/lost_socket.hpp"
#include "transports/tmux/succession.hpp"

#include <algorithm>

#include <unistd.h>

namespace detach::tmux {
namespace {

/// What every terminal that agents are used in has. tmux stops at the first that it does not know.
constexpr std::string_view terminal_features =
    "256,RGB,bpaste,ccolour,clipboard,cstyle,extkeys,focus,mouse,overline,strikethrough,sync,title,"
    "usstyle,hyperlinks";

/// The first of the places where tmux looks for it.
std::optional<Path> users_config() {
  const auto environment = Environment::current();
  const Path home = environment.get("HOME").value_or("/");
  const Path config = environment.get("XDG_CONFIG_HOME").value_or(home / ".config");
  for (const auto& file : {home / ".tmux.conf", config / "tmux" / "tmux.conf"})
    if (os::exists(file))
      return file;
  return std::nullopt;
}

/// `source-file` takes a pattern.
std::string as_pattern(const Path& file) {
  std::string pattern;
  for (const char byte : file.native())
    pattern.append(std::string_view{"*?[\\"}.contains(byte) ? "\\" : "").push_back(byte);
  return pattern;
}

} // namespace

Result<Path> find_tmux(const Environment& environment, const Path& folder) {
  const auto program =
      os::find_program(environment.get("DETACH_TMUX_BIN").value_or("tmux"), environment, folder);
  if (!program)
    return fail(Code::not_found, "{}; install tmux, or use --transport pty",
                program.error().message);
  TRY(check_version(TRY(os::run({{*program, "-V"}, Environment::current()}, "", 10s)).output));
  return program;
}

/// From the state root, a path that is too long for a socket has a shorter spelling.
Path Server::address() const {
  return socket().native().size() <= os::socket_path_bytes
             ? socket()
             : socket().lexically_relative(paths_.state_root);
}

os::Command Server::client(const Path& program, const Words& arguments) const {
  os::Command command{{program, "-u", "-S", address(), "-f", "/dev/null"},
                      Environment::current(),
                      paths_.state_root};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.environment.set("TERM", "xterm-256color");
  command.environment.set("LC_CTYPE", "C.UTF-8");
  command.environment.unset("LC_ALL");
  command.environment.unset("TMUX");
  command.environment.unset(holder::session_variable);
  paths_.export_to(command.environment);
  command.environment.set(holder::tmux_server_variable, "1");
  return command;
}

std::optional<int> Server::running_pid() const {
  const auto connection = os::connect_to(socket());
  return connection ? std::optional{os::peer_pid(connection->get())} : std::nullopt;
}

Result<> Server::connect(const Path& program, bool may_start) {
  // The pane is dead at once, so the session costs no process.
  const auto target = fmt::format("={}:", own_session);
  Words arguments{"-C",
                  "new-session",
                  "-A",
                  "-E",
                  "-f",
                  "no-output",
                  "-s",
                  std::string{own_session},
                  "true",
                  ";",
                  "set",
                  "-p",
                  "-t",
                  target,
                  "remain-on-exit",
                  "on"};
  if (!may_start)
    arguments.insert(arguments.begin(), "-N");
  const std::scoped_lock lock{mutex_};
  const auto spawn = std::bind_front(
      spawn_successor, client(program, arguments), paths_.run() / "tmux-client.json",
      may_start ? std::nullopt : std::optional{client(program, {"-N", "list-clients"})});
  control_ = TRY(Control::open(spawn, [this] { refresh({}); }));
  apply_settings();
  return {};
}

bool Server::is_linked() {
  if (control_ && control_->is_open())
    return true;
  const auto pid = running_pid();
  return pid && connect(os::program_link(*pid), false);
}

Result<> Server::start(const holder::Launch& launch, const Placement& place) {
  const std::scoped_lock starting{starting_};
  if (!running_pid())
    recover_socket(paths_, address());
  if (const std::scoped_lock lock{mutex_}; is_linked())
    return {};
  TRY(connect(TRY(find_tmux(Environment{launch.environment}, launch.cwd)), true));
  const auto control = (void(std::scoped_lock{mutex_}), control_);
  TRY(within("cannot start tmux", control->run("start-server")));
  if (const auto pid = running_pid(); pid && place)
    place(*pid);
  return {};
}

Result<PaneRole> Server::open_pane(const holder::Launch& launch, const Path& meeting,
                                   const Placement& place) {
  TRY(start(launch, place));
  const auto control = (void(std::scoped_lock{mutex_}), control_);
  // Each round trip lets the settings, which take two, get ahead of the pane.
  TRY(control->run("start-server"));
  const auto panes = parse_panes(TRY(control->run(list_panes)));
  const auto* earlier = find_pane(panes, launch.session_name);
  if (earlier != nullptr && earlier->marker != launch.session_name)
    return fail(
        Code::refused,
        "a tmux session that is not detach's is called {}; rename or end it with tmux -S {}",
        launch.session_name, shell_quote(socket().native()));
  const auto role =
      os::is_more_restricted(running_pid().value_or(0)) ? PaneRole::shows : PaneRole::holds;
  TRY(control->run(tmux::open_pane(launch, earlier, holder_program_, role, meeting)));
  return role;
}

std::shared_ptr<void> Server::watch(const Meta& meta, std::function<void(PaneFacts)> tell) {
  const std::scoped_lock lock{mutex_};
  const auto entry = watchers_.emplace(meta.session_name, Watcher{meta.run_token, std::move(tell)});
  return {nullptr, [this, entry](void*) {
            const std::scoped_lock lock{mutex_};
            watchers_.erase(entry);
          }};
}

void Server::refresh(Done done) {
  const std::scoped_lock lock{mutex_};
  awaiting_listing_.push_back(std::move(done));
  if (!is_listing_)
    list();
}

void Server::list() {
  is_listing_ = true;
  // A server that cannot be asked proves nothing to be ours.
  const auto finish = [this,
                       waiting = std::exchange(awaiting_listing_, {})](const Result<Words>& lines) {
    const std::scoped_lock lock{mutex_};
    is_listing_ = false;
    take_listing(lines.value_or(Words{}));
    for (const auto& done : waiting)
      if (done)
        done();
    if (!awaiting_listing_.empty())
      list();
  };
  if (is_linked())
    control_->post(list_panes, finish);
  else
    finish(Words{});
}

void Server::take_listing(const Words& lines) {
  const auto own_pane = [this] {
    const auto found = std::ranges::find(panes_, own_session, &Pane::session_name);
    return found != panes_.end() ? found->pid : "";
  };
  const auto own_before = own_pane();
  panes_ = parse_panes(lines);
  const bool is_same_server = !own_before.empty() && own_pane() == own_before;
  for (auto& [identifier, watcher] : watchers_) {
    auto facts = judge_pane(find_pane(panes_, identifier), identifier, watcher.run_token);
    facts.has_splits = std::ranges::count(panes_, identifier, &Pane::marker) > 1;
    if (const auto before = std::exchange(watcher.told, facts); before != facts) {
      facts.was_closed = is_same_server && before.evidence == PaneEvidence::ours &&
                         facts.evidence == PaneEvidence::gone;
      watcher.tell(facts);
    }
    paint(identifier, watcher);
  }
}

void Server::show(const Record& record) {
  const std::scoped_lock lock{mutex_};
  for (auto [entry, end] = watchers_.equal_range(record.session_name); entry != end; ++entry) {
    entry->second.record = record;
    paint(entry->first, entry->second);
  }
}

void Server::paint(const std::string& identifier, Watcher& watcher) {
  const auto* pane = find_pane(panes_, identifier);
  if (pane == nullptr || pane->marker != identifier || !watcher.record)
    return;
  if (auto bar = status_bar(pane->session_id, *watcher.record); bar != watcher.bar)
    control_->post(watcher.bar = std::move(bar));
}

void Server::configure(const Config& config) {
  const std::scoped_lock lock{mutex_};
  if (list_settings(std::exchange(config_, config)) != list_settings(config) && control_)
    apply_settings();
}

void Server::apply_settings() {
  // Only a fresh server can tell what tmux's own keys are, so it keeps them for later supervisors.
  const auto question =
      fmt::format("if -F '#{{@detach_keys}}' {{ show -gv @detach_keys }} {{ {} }}", list_own_keys);
  control_->post(question, [this](const Result<Words>& printed) {
    if (!printed || printed->empty())
      return;
    std::unique_lock lock{mutex_};
    const auto config = config_;
    const auto control = control_;
    lock.unlock();

    const auto own_keys = json::parse<Words>(printed->front());
    if (!own_keys)
      control->post("set -g @detach_keys " + quote(json::dump(*printed)));
    const auto theme = config.tmux_style == TmuxStyle::inherit ? users_theme() : Words{};
    const auto file = paths_.run() / "tmux.conf";
    if (os::replace_file(file, server_settings(config, own_keys.value_or(*printed), theme),
                         os::Durability::until_reboot))
      control->post("source-file " + quote(as_pattern(file)));
  });
}

Words Server::users_theme() const {
  const auto file = users_config();
  const auto pid = running_pid();
  if (!file || !pid)
    return {};
  // tmux parses the file without running it: plugins and hooks have no place in this server. It
  // shows a control client nothing of that.
  const auto parsed = os::run(
      client(os::program_link(*pid), {"-N", "source-file", "-nv", as_pattern(*file)}), "", 5s);
  return theme_commands(parsed ? parsed->output : "");
}

Result<Channel> Server::open_viewer(std::string_view identifier, const Run& run) {
  std::unique_lock lock{mutex_};
  const auto* pane = find_pane(panes_, identifier);
  const auto pid = running_pid();
  if (pane == nullptr || pane->marker != identifier || !pid)
    return fail(Code::ended, "{} has no tmux session", identifier);
  auto command = client(os::program_link(*pid), {"-N", "-T", std::string{terminal_features},
                                                 "attach-session", "-E", "-t", pane->session_id});
  lock.unlock();
  command.arguments.insert(
      command.arguments.begin(),
      {os::is_alive(run.holder) ? os::program_link(run.holder.pid) : holder_program_,
       std::string{holder::viewer_flag}, std::string{identifier}});
  auto [ours, theirs] = TRY(os::socket_pair());
  os::reap(TRY(os::spawn(command, {theirs.get(), -1, -1})));
  return Channel{std::move(ours)};
}

void Server::post_about(std::string_view identifier,
                        std::function<std::string(const Pane&)> command, Done done) {
  refresh([this, identifier = std::string{identifier}, command = std::move(command),
           done = std::move(done)] {
    const auto* pane = find_pane(panes_, identifier);
    const auto line = pane != nullptr && pane->marker == identifier ? command(*pane) : "";
    if (line.empty())
      done();
    else
      control_->post(line, [this, done](const Result<Words>&) { refresh(done); });
  });
}

void Server::kick(std::string_view identifier, Done done) {
  post_about(identifier, tmux::kick, std::move(done));
}

void Server::remove(std::string_view identifier, const std::string& run_token, Done done) {
  post_about(
      identifier,
      [run_token](const Pane& pane) {
        const bool is_over =
            !pane.run_token.empty() && (pane.is_dead || pane.run_token == run_token);
        return is_over ? "kill-pane -t " + quote(pane.id) : "";
      },
      std::move(done));
}

} // namespace detach::tmux
