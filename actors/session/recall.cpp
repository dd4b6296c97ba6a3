#include "actors/session/recall.hpp"

#include "actors/launch/setup.hpp"
#include "core/git/project.hpp"
#include "core/platform/process_table.hpp"
#include "core/platform/socket.hpp"
#include "core/protocol/envelope.hpp"
#include "core/session/names.hpp"
#include "core/store/document.hpp"
#include "providers/outside/command_line.hpp"
#include "providers/saved_environment.hpp"
#include "transports/holder_protocol.hpp"

namespace detach {
namespace {

constexpr Duration recall_time = 1s;

/// The holder's oldest child that leads a session is the program on its pty.
Result<Run> find_run(int holder_pid, const std::string& run_token) {
  const auto holder = os::find_process(holder_pid);
  const auto leaders = os::descendants(holder_pid, [&](const os::Process& process) {
    return process.parent == holder_pid && process.session == process.id.pid;
  });
  if (!holder || leaders.empty())
    return fail(Code::ended, "its program has just ended");
  const auto program =
      std::ranges::min(leaders, {}, [](const os::Process& one) { return one.id.start; }).id;
  return Run{.run_token = run_token,
             .holder = holder->id,
             .program = program,
             .started_at = os::start_time(program)};
}

Meta meta_from(const Paths& paths, Meta meta, const holder::Launch& launch, const Run& run) {
  const Environment environment{launch.environment};
  auto arguments = without_setup(launch.arguments);
  arguments.erase(arguments.begin());
  const auto typed = environment.get("DCH_SESSION").value_or("");
  if (const auto family = family_of_name(meta.provider, typed);
      meta.session_name.starts_with(family)) {
    meta.family = family;
    meta.display_name = meta.typed_name = typed;
  }
  meta.transport = environment.get("TMUX").value_or("").starts_with(paths.tmux_socket().native())
                       ? "tmux"
                       : "pty";
  meta.host = os::host_name();
  meta.machine_id = os::machine_id();
  meta.cwd = launch.cwd;
  meta.project_dir = project_root(launch.cwd);
  meta.branch = current_branch(meta.project_dir);
  if (meta.provider.is_agent()) {
    auto saved = read_command_line(meta.provider, arguments).saved;
    meta.arguments = std::move(saved.words);
    meta.withheld = std::move(saved.withheld);
    meta.shared = !launch.project_lock;
  }
  save_environment(meta, environment);
  meta.size = launch.size;
  meta.created_at = run.started_at;
  meta.run_token = run.run_token;
  return meta;
}

} // namespace

Result<StoredSession> recall_session(const Paths& paths, const ProviderName& provider,
                                     const std::string& identifier) {
  auto stored = load_session(paths, provider, identifier);
  const auto holder = TRY(os::connect_to(paths.holder_socket(identifier)));
  const auto launch = TRY(holder::recall_launch(holder.get(), recall_time));
  if (launch.session_name != identifier || launch.arguments.empty())
    return fail(Code::refused, "its holder answers for another session");
  if (!stored.run)
    stored.run = TRY(find_run(os::peer_pid(holder.get()), launch.run_token));

  const auto file = paths.session(stored.meta) / meta_file;
  const auto document = load_document<Meta>(file);
  if (!stored.damage || (!document && document.error().code == Code::incompatible))
    return stored;
  best_effort(os::move_file(file, file.native() + ".damaged"));
  stored.meta = meta_from(paths, std::move(stored.meta), launch, *stored.run);
  stored.damage.reset();
  return stored;
}

} // namespace detach
