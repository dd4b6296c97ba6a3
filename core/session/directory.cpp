#include "core/session/directory.hpp"

#include "core/base/spelling.hpp"
#include "core/session/names.hpp"

#include <algorithm>

namespace detach {
namespace {

using Matches = std::vector<const Summary*>;

template <class Predicate>
Matches select(const Directory& directory, Predicate matches) {
  Matches selected;
  for (const auto& [identifier, summary] : directory)
    if (matches(summary))
      selected.push_back(&summary);
  return selected;
}

Words names_of(const Summary& session) {
  const auto& meta = session.meta;
  Words all{session.record.name, meta.typed_name, meta.family,
            std::string{short_name(meta.family)}};
  for (const auto& name : {meta.display_name, session.record.agent_session_id})
    if (name)
      all.push_back(*name);
  return all;
}

Words names_to_type(const Directory& directory, const Target& target) {
  const bool is_identifier = target.name->starts_with("detach-");
  Words all;
  for (const auto& [identifier, session] : directory) {
    if (target.provider && session.meta.provider != target.provider)
      continue;
    all.push_back(is_identifier ? identifier : session.meta.typed_name);
    if (session.meta.display_name)
      all.push_back(*session.meta.display_name);
  }
  return all;
}

const Summary* newest(const Matches& matches) {
  return *std::ranges::max_element(matches, {}, [](const Summary* summary) {
    return std::tie(summary->meta.created_at, summary->meta.session_name);
  });
}

Failure ambiguous(const Target& target, const Matches& matches) {
  Words candidates;
  for (const auto* match : matches)
    candidates.push_back(match->meta.session_name);
  const auto subject = target.name ? fmt::format("'{}' is ambiguous", *target.name)
                                   : "this project has several live sessions";
  return fail(Code::ambiguous, "{}; name one of: {}", subject, join(candidates, ", "));
}

bool is_exclusive_writer(const Meta& meta) {
  return meta.provider.is_agent() && !meta.shared;
}

const Summary* live_member(const Directory& directory, std::string_view family) {
  const auto live = select(directory, [&](const Summary& other) {
    return other.record.is_live() && other.meta.family == family;
  });
  return live.empty() ? nullptr : live.front();
}

/// The display name, unless that is only the name which the session was started under. Those may
/// be alike for two providers, and `detach PROVIDER ...` then tells them apart.
std::optional<std::string> label_of(const Meta& meta) {
  return meta.display_name != meta.typed_name ? meta.display_name : std::nullopt;
}

Result<> check_labels(const Meta& wanted, const Summary& other) {
  const auto own = label_of(wanted);
  const bool takes_name = own && std::ranges::count(names_of(other), *own) > 0;
  if (!takes_name && label_of(other.meta) != wanted.typed_name)
    return {};
  return fail(Code::refused,
              "'{}' is the name of the live session {}; choose another, or rename that one",
              takes_name ? *own : wanted.typed_name, other.meta.session_name);
}

/// Two checkouts can have one default name; the later one adds a digest of its path.
Meta with_digest(Meta draft) {
  draft.typed_name += "-" + path_digest(draft.project_dir);
  draft.family = family_of_name(draft.provider, draft.typed_name);
  return draft;
}

} // namespace

std::optional<std::string> detail_of(const Summary& session) {
  constexpr std::size_t question_bytes = 1000;
  const auto& record = session.record;
  if (record.question && !record.question->text.empty())
    return excerpt(record.question->text, question_bytes);
  if (record.state == State::blocked || (!record.attention && !record.answer_ready))
    return std::nullopt;
  if (record.last_error && record.attention != Attention::answer)
    return record.last_error;
  const auto* turn = session.recaps.last();
  if (turn == nullptr || turn->text.empty() || session.awaits_reply)
    return std::nullopt;
  return turn->text.substr(0, turn->text.find('\n'));
}

void NameIndex::add(const Summary& session) {
  for (auto& name : names_of(session))
    identifiers_by_name_.emplace(std::move(name), session.meta.session_name);
}

void NameIndex::remove(const Summary& session) {
  for (auto& name : names_of(session))
    identifiers_by_name_.erase({std::move(name), session.meta.session_name});
}

Words NameIndex::find(const std::string& name) const {
  Words identifiers;
  for (auto entry = identifiers_by_name_.lower_bound({name, ""});
       entry != identifiers_by_name_.end() && entry->first == name; ++entry)
    identifiers.push_back(entry->second);
  return identifiers;
}

Result<const Summary*> resolve(const Directory& directory, const NameIndex& index,
                               const Target& target) {
  const auto in_scope = [&](const Summary& summary) {
    return !target.provider || summary.meta.provider == target.provider;
  };
  if (const auto exact = directory.find(target.name.value_or(""));
      exact != directory.end() && in_scope(exact->second))
    return &exact->second;

  Matches matches;
  if (target.name)
    for (const auto& identifier : index.find(*target.name))
      matches.push_back(&directory.at(identifier));
  else
    matches = select(directory, [&](const Summary& summary) {
      return summary.meta.project_dir == target.project;
    });
  std::erase_if(matches, [&](const Summary* summary) { return !in_scope(*summary); });
  if (matches.empty() && target.name)
    return fail(Code::not_found, "no session is called '{}'; 'detach list --all' shows them{}",
                *target.name, did_you_mean(*target.name, names_to_type(directory, target)));
  if (matches.empty())
    return fail(Code::not_found, "this project has no session; name one from 'detach list'");

  auto live = matches;
  std::erase_if(live, [](const Summary* summary) { return !summary->record.is_live(); });
  if (live.size() > 1)
    return ambiguous(target, live);
  if (live.size() == 1)
    return live.front();

  // Runs of one name, or of one conversation, are a history, whose newest is meant.
  const auto* latest = newest(matches);
  const auto is_same_history = [&](const Summary* other) {
    return other->meta.family == latest->meta.family ||
           other->record.agent_session_id == target.name;
  };
  if (target.name && !std::ranges::all_of(matches, is_same_history))
    return ambiguous(target, matches);
  return latest;
}

bool would_loop(const Directory& directory, std::string_view viewed, std::string_view viewer) {
  // Follow the viewer's output through the sessions that show it.
  std::vector<std::string_view> reached{viewer};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (reached[next] == viewed)
      return true;
    if (const auto found = directory.find(reached[next]); found != directory.end())
      for (const auto& outer : found->second.viewed_from)
        if (std::ranges::find(reached, outer) == reached.end())
          reached.emplace_back(outer);
  }
  return false;
}

const Summary* find_joinable(const Directory& directory, const Meta& draft, bool named) {
  if (const auto* own = live_member(directory, with_digest(draft).family); own && !named)
    return own;
  const auto* same_name = live_member(directory, draft.family);
  return same_name && (named || same_name->meta.project_dir == draft.project_dir) ? same_name
                                                                                  : nullptr;
}

Result<> check_conflicts(const Directory& directory, const Meta& wanted) {
  for (const auto& [identifier, other] : directory) {
    if (!other.record.is_live() || identifier == wanted.session_name)
      continue;
    if (is_exclusive_writer(wanted) && is_exclusive_writer(other.meta) &&
        other.meta.project_dir == wanted.project_dir)
      return fail(Code::refused,
                  "{} already works in {}; return to it with 'detach attach {}', or start beside "
                  "it with --shared or, for a new conversation, --worktree BRANCH",
                  identifier, wanted.project_dir.native(), identifier);
    if (other.meta.family == wanted.family && !wanted.typed_name.empty())
      return fail(Code::refused, "'{}' is already running; use 'detach attach {}' or another name",
                  wanted.typed_name, identifier);
    TRY(check_labels(wanted, other));
  }
  return {};
}

Result<> check_label(const Directory& directory, const Meta& wanted) {
  for (const auto& [identifier, other] : directory)
    if (other.record.is_live() && identifier != wanted.session_name)
      TRY(check_labels(
          {.typed_name = wanted.typed_name == wanted.display_name ? wanted.typed_name : "",
           .display_name = wanted.display_name},
          other));
  return {};
}

Result<Meta> admit(const Directory& directory, Meta draft, bool named) {
  if (draft.provider.is_shell() && !named && live_member(directory, draft.family))
    draft = with_digest(std::move(draft));
  if (!draft.dismissed) // An import launches nothing.
    TRY(check_conflicts(directory, draft));

  Words identifiers;
  Words colors;
  for (const auto& [identifier, other] : directory) {
    identifiers.push_back(identifier);
    if (other.record.is_live() && other.meta.session_color)
      colors.push_back(*other.meta.session_color);
  }
  draft.session_name = next_identifier(draft.family, identifiers);
  draft.session_color = pick_color(draft.provider, draft.project_dir, colors);
  return draft;
}

} // namespace detach
