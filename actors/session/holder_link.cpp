#include "actors/session/holder_link.hpp"

namespace detach {

void HolderLink::open(const Meta& meta, const Run& run) {
  close();
  transport_ = &transport_named(meta.transport);
  identifier_ = meta.session_name;
  run_ = run;
  connect();
}

void HolderLink::close() {
  next_.reset();
  channel_ = {};
  run_.reset();
  commands_.clear();
  standing_.clear();
  established_ = false;
  pause_ = {};
}

Result<Channel> HolderLink::reach() const {
  if (!run_)
    return fail(Code::ended, "it has no holder");
  auto channel = transport_->connect(paths_, identifier_);
  if (!channel)
    revive();
  return channel;
}

void HolderLink::revive() const {
  if (run_)
    transport_->revive(*run_);
}

void HolderLink::connect() {
  awaited_events_ = 0;
  channel_ = reach().value_or(Channel{});
  if (!channel_) {
    retry();
    return;
  }
  channel_.queue_line(protocol::request_body(holder::Supervise{}).dump());
  pump();
}

void HolderLink::retry() {
  next_.reset();
  channel_ = {};
  established_ = false;
  pause_ = std::clamp<Duration>(pause_ * 2, 10ms, 30s);
  if (os::is_alive(run_->holder))
    next_ = scope_.after(pause_, [this] { connect(); });
}

void HolderLink::pump() {
  if (!channel_)
    return;
  if (established_)
    for (const auto& command : std::exchange(commands_, {}))
      channel_.queue_line(command);
  // After a failed write, the holder's last words may still be there to read.
  if (!channel_.flush())
    channel_.discard_unsent();
  if (next_ && awaited_events_ == channel_.events())
    return;
  awaited_events_ = channel_.events();
  next_ = scope_.while_ready(channel_.fd(), awaited_events_, [this] {
    if (receive())
      pump();
    else
      retry();
  });
}

Result<> HolderLink::receive() {
  TRY(channel_.receive());
  // Observing may close the link.
  while (channel_) {
    const auto line = TRY(channel_.next_line());
    if (!line)
      break;
    auto observation = TRY(json::parse<holder::Observation>(*line));
    if (!std::exchange(established_, true))
      for (const auto& [kind, command] : standing_)
        commands_.push_back(command);
    pause_ = {};
    observe_(std::move(observation));
  }
  return {};
}

} // namespace detach
