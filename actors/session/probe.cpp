#include "actors/session/probe.hpp"

#include "core/protocol/envelope.hpp"
#include "providers/checkpoint/recovery.hpp"
#include "transports/transport.hpp"

#include <poll.h>

namespace detach {
namespace {

constexpr Duration pong_time = 1s;

bool has_checkpoint_to_recover(const Paths& paths, const StoredSession& stored) {
  const auto& conversation = stored.meta.conversation;
  if (!conversation || stored.meta.dismissed || (stored.run && stored.run->ending))
    return false;
  const auto folder = checkpoint_folder(paths.session(stored.meta), conversation->id);
  return checkpoint::verify(folder, conversation->provider, conversation->id).has_value();
}

} // namespace

Probe::Probe(Scope& scope, Paths paths, StoredSession session, std::function<void(Findings)> report)
    : scope_(scope), paths_(std::move(paths)), session_(std::move(session)),
      report_(std::move(report)) {
  if (session_.run) {
    watch(holder_, session_.run->holder);
    watch(program_, session_.run->program);
  }
  examine(0);
}

void Probe::watch(Watched& watched, const os::ProcessId& id) {
  watched.process = os::open_process(id);
  if (watched.process)
    watched.exit = scope_.when_ready(watched.process.get(), POLLIN, [this] { examine(ticket_); });
}

void Probe::examine(int ticket) {
  ticket_ = std::max(ticket_, ticket);
  pong_.reset();
  const auto& meta = session_.meta;
  ping_ = transport_named(meta.transport).connect(paths_, meta.session_name).value_or(Channel{});
  if (!ping_) {
    conclude(std::nullopt);
    return;
  }
  ping_.queue_line(protocol::request_body(holder::Ping{}).dump());
  best_effort(ping_.flush());
  await_pong();
  // The ping stays open past this, so that a holder that wakes up is fresh again at once.
  if (!patience_)
    patience_ = scope_.after(pong_time, [this] { conclude(std::nullopt); });
}

void Probe::await_pong() {
  pong_ = scope_.when_ready(ping_.fd(), POLLIN, [this] {
    const auto token = read_pong();
    if (token && !*token) {
      await_pong();
      return;
    }
    pong_.reset();
    ping_ = {};
    conclude(token.value_or(std::nullopt));
  });
}

Result<std::optional<std::string>> Probe::read_pong() {
  TRY(ping_.receive());
  const auto line = TRY(ping_.next_line(limits::handshake_bytes));
  if (!line)
    return std::nullopt;
  json::Parser parser;
  return std::string{parser.parse(*line).value_or(json::View{})["ok"]["run_token"].text()};
}

void Probe::conclude(const std::optional<std::string>& token) {
  patience_.reset();
  const auto& run = session_.run;
  const bool holder_alive = run && os::is_alive(run->holder);
  const bool is_own_token = token && token == (run ? run->run_token : session_.meta.run_token);
  if (holder_alive)
    findings_.holder = token && !is_own_token ? HolderEvidence::wrong_token : HolderEvidence::ours;
  else if (is_own_token && !run)
    findings_.holder = HolderEvidence::ours;
  else
    findings_.holder =
        ping_ || (token && !is_own_token) ? HolderEvidence::foreign : HolderEvidence::gone;
  findings_.program_alive = run && os::is_alive(run->program);
  findings_.heartbeat_fresh = token.has_value();
  if (is_own_token)
    findings_.heartbeat_at = now();
  findings_.ticket = ticket_;
  if (holder_alive) {
    report_(findings_);
    return;
  }
  scope_.offload(
      [paths = paths_, meta = session_.meta] {
        auto stored = load_session(paths, meta.provider, meta.session_name);
        return std::pair{has_checkpoint_to_recover(paths, stored), std::move(stored.run)};
      },
      [this](std::pair<bool, std::optional<Run>> recorded) {
        std::tie(findings_.checkpoint_valid, findings_.run) = std::move(recorded);
        report_(findings_);
      });
}

} // namespace detach
