// The health probe: watches whether a run's recorded processes live, and whether its holder
// answers. It asks only when told to, so an idle session costs nothing. A look that fails is made
// again, and is never reported as a finding.
#include "actors/messages.hpp"
#include "core/platform/pause_point.hpp"
#include "providers/checkpoint/recovery.hpp"
#include "transports/transport.hpp"

#include <poll.h>

namespace detach {
namespace {

constexpr Duration pong_time = 1s;
constexpr Duration ping_pause = 50ms;

/// What a holder has left in the store.
struct StoredRun {
  std::optional<Run> run;
  bool checkpoint_valid = false;
};

/// A process without a descriptor to spare can open no file and no socket.
bool can_look() {
  return os::make_pipe().has_value();
}

std::optional<StoredRun> read_remains(const Paths& paths, const Meta& meta, bool is_lost) {
  auto stored = load_session(paths, meta.provider, meta.session_name);
  if (is_lost)
    os::pause_point("probe-read");
  StoredRun remains{std::move(stored.run)};
  const auto& conversation = stored.meta.conversation;
  if (is_lost && conversation && !stored.meta.dismissed && !(remains.run && remains.run->ending))
    remains.checkpoint_valid =
        checkpoint::verify(checkpoint_folder(paths.session(meta), conversation->id),
                           conversation->provider, conversation->id)
            .has_value();
  return can_look() ? std::optional{std::move(remains)} : std::nullopt;
}

class Probe : public Actor<msg::Probe> {
public:
  static constexpr std::string_view kind = "probe";

  Probe(Origin origin, SessionActor session, StoredSession stored)
      : Actor(origin), session_(std::move(session)), stored_(std::move(stored)) {
    const auto examine = [this] { ping(); };
    if (const auto& run = stored_.run)
      watches_ = {scope_.when_ended(run->holder, examine),
                  scope_.when_ended(run->program, examine)};
    else if (!stored_.meta.dismissed) // A holder that was too slow for its launch may yet come up.
      watches_ = {scope_.when_changed(paths_.session(stored_.meta) / run_file, examine)};
    scope_.soon(examine);
  }

  Result<> handle(msg::Examine, const Reply<>& reply) {
    waiting_.push_back(reply);
    ping();
    return {};
  }

private:
  bool is_holder_alive() const { return stored_.run && os::is_alive(stored_.run->holder); }

  /// A slow look that found the program alive must not overtake the one that found it gone.
  WorkOrder in_order() const { return {Lane::looking, "probe " + stored_.meta.session_name}; }

  void ping() {
    next_.reset();
    const auto& meta = stored_.meta;
    ping_ = transport_named(meta.transport).connect(paths_, meta.session_name).value_or(Channel{});
    // The ping stays open past this, so that a holder that wakes up is fresh again at once.
    if (!patience_)
      patience_ = scope_.after(pong_time, [this] { conclude(std::nullopt); });
    if (!ping_) {
      take_silence();
      return;
    }
    ping_.queue_line(protocol::request_body(holder::Ping{}).dump());
    best_effort(ping_.flush());
    await_pong();
  }

  void await_pong() {
    next_ = scope_.when_ready(ping_.fd(), POLLIN, [this] {
      const auto token = read_pong();
      if (token && !*token) {
        await_pong();
        return;
      }
      next_.reset();
      ping_ = {};
      token ? conclude(*token) : take_silence();
    });
  }

  Result<std::optional<std::string>> read_pong() {
    TRY(ping_.receive());
    const auto line = TRY(ping_.next_line(limits::handshake_bytes));
    if (!line)
      return std::nullopt;
    json::Parser parser;
    return std::string{parser.parse(*line).value_or(json::View{})["ok"]["run_token"].text()};
  }

  /// A holder closes its socket a moment before it exits, and has recorded the end by then.
  void take_silence() {
    if (!is_holder_alive()) {
      conclude(std::nullopt);
      return;
    }
    scope_.offload(
        in_order(),
        [paths = paths_, meta = stored_.meta] { return read_remains(paths, meta, false); },
        [this](std::optional<StoredRun> remains) {
          if (remains && remains->run && remains->run->ending)
            report({.run = std::move(remains->run)});
          else if (patience_ && !ping_)
            next_ = scope_.after(ping_pause, [this] { ping(); });
        });
  }

  HolderEvidence judge_holder(bool is_alive, const std::optional<std::string>& token) const {
    const auto& run = stored_.run;
    // With both of its files unreadable, a session has no token to compare.
    const auto& own = run ? run->run_token : stored_.meta.run_token;
    const bool is_own = token && (token == own || (own.empty() && stored_.damage));
    if (is_alive)
      return token && !is_own ? HolderEvidence::wrong_token : HolderEvidence::ours;
    if (is_own && !run)
      return HolderEvidence::ours;
    return ping_ || (token && !is_own) ? HolderEvidence::foreign : HolderEvidence::gone;
  }

  void conclude(const std::optional<std::string>& token) {
    patience_.reset();
    if (!token && !ping_ && !can_look()) {
      look_again();
      return;
    }
    const bool is_alive = is_holder_alive();
    Findings findings{.holder = judge_holder(is_alive, token),
                      .program_alive = stored_.run && os::is_alive(stored_.run->program),
                      .heartbeat_fresh = token.has_value()};
    if (token && findings.holder == HolderEvidence::ours)
      heartbeat_at_ = now();
    if (is_alive) {
      report(std::move(findings));
      return;
    }
    scope_.offload(
        in_order(),
        [paths = paths_, meta = stored_.meta] { return read_remains(paths, meta, true); },
        [this, findings](std::optional<StoredRun> remains) mutable {
          if (!remains) {
            look_again();
            return;
          }
          findings.run = std::move(remains->run);
          findings.checkpoint_valid = remains->checkpoint_valid;
          report(std::move(findings));
        });
  }

  void look_again() {
    answer();
    next_ = scope_.after(pong_time, [this] { ping(); });
  }

  void report(Findings findings) {
    findings.heartbeat_at = heartbeat_at_;
    send(session_, msg::Found{stored_.meta.run_token, std::move(findings)});
    answer();
  }

  void answer() {
    for (const auto& reply : std::exchange(waiting_, {}))
      reply({});
  }

  SessionActor session_;
  const StoredSession stored_;
  std::optional<Time> heartbeat_at_;
  std::vector<Reply<>> waiting_;
  std::vector<Subscription> watches_;
  Channel ping_;
  /// Waits for the pong, or for the time of the next ping.
  Subscription next_;
  Subscription patience_;
};

} // namespace

ProbeActor spawn_probe(Runtime runtime, const SessionActor& session, StoredSession stored) {
  return spawn_actor<Probe>(runtime, session, std::move(stored));
}

} // namespace detach
