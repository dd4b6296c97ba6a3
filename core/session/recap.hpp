// A session's last turns in a few lines each, so that `brief` need read no transcript.
#pragma once

#include "core/base/text.hpp"
#include "core/base/time.hpp"

#include <memory>

namespace detach {

enum class TurnOutcome : std::uint8_t {
  unknown,
  unfinished,
  answered,
  failed,
  limited,
  interrupted
};
constexpr auto names(TurnOutcome) {
  return spelled("unknown", "unfinished", "answered", "failed", "limited", "interrupted");
}

struct Recap {
  std::string id;
  TurnOutcome outcome = TurnOutcome::unknown;
  Time started_at;
  /// For an unfinished turn, its start.
  Time ended_at;
  /// Its start.
  std::string prompt;
  /// The start of the reply, or of the error.
  std::string text;
  /// When an attached person had last typed, as of the moment that this was noted.
  Time typed_at;

  bool operator==(const Recap&) const = default;
  static void fields(auto& self, auto&& field) {
    field("id", self.id);
    field("outcome", self.outcome);
    field("started_at", self.started_at);
    field("ended_at", self.ended_at);
    field("prompt", self.prompt);
    field("text", self.text);
    field("typed_at", self.typed_at);
  }
};

/// Oldest first. Copies share their content, since a session's summary is copied at each change.
class Recaps {
public:
  static constexpr std::size_t most_turns = 100;
  static constexpr Duration life = std::chrono::days{7};
  static constexpr std::size_t prompt_bytes = 240;
  static constexpr std::size_t text_bytes = 480;

  struct Entry {
    Recap recap;
    /// As JSON, which is both what is stored and what is sent.
    std::string line;
  };
  using Entries = std::vector<std::shared_ptr<const Entry>>;

  const Entries& entries() const;
  const Recap* last() const { return entries().empty() ? nullptr : &entries().back()->recap; }
  /// Adds the turn, or replaces what was known of it. Null if that changes nothing.
  const Entry* note(Recap recap);
  /// Forgets those past their `life`, except for the last.
  void expire(Time now);

  bool operator==(const Recaps&) const = default;

private:
  /// Null without any. It is replaced only when it differs.
  std::shared_ptr<const Entries> entries_;
};

/// The start of `text`, safe to print, with an ellipsis if there was more than `bytes`.
std::string excerpt(std::string_view text, std::size_t bytes);

} // namespace detach
