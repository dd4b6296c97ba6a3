#include "core/session/recap.hpp"

#include "core/base/json_fields.hpp"

#include <algorithm>

namespace detach {

const Recaps::Entries& Recaps::entries() const {
  static const Entries none;
  return entries_ ? *entries_ : none;
}

const Recaps::Entry* Recaps::note(Recap recap) {
  const auto& before = entries();
  const auto start_of = [](const auto& entry) { return entry->recap.started_at; };
  const auto same_start = std::ranges::equal_range(before, recap.started_at, {}, start_of);
  const auto place = std::ranges::find_if(
      same_start, [&](const auto& entry) { return entry->recap.id == recap.id; });
  const bool is_known = place != same_start.end();
  if (is_known) {
    auto known = (*place)->recap;
    // Word of the keys that began a turn can come after the turn itself. Later ones are no news.
    if (recap.typed_at <= known.typed_at || recap.typed_at > recap.ended_at)
      known.typed_at = recap.typed_at;
    if (known == recap)
      return nullptr;
  } else if (before.size() == most_turns && place == before.begin()) {
    return nullptr;
  }
  auto line = json::dump(recap);
  const auto noted = std::make_shared<const Entry>(std::move(recap), std::move(line));
  Entries changed(before.begin(), place);
  changed.push_back(noted);
  changed.insert(changed.end(), is_known ? place + 1 : place, before.end());
  if (changed.size() > most_turns)
    changed.erase(changed.begin());
  entries_ = std::make_shared<const Entries>(std::move(changed));
  return noted.get();
}

void Recaps::expire(Time now) {
  auto changed = entries();
  const auto is_old = [&, kept = last()](const auto& entry) {
    return &entry->recap != kept && entry->recap.ended_at < now - life;
  };
  if (std::erase_if(changed, is_old) > 0)
    entries_ = std::make_shared<const Entries>(std::move(changed));
}

std::string excerpt(std::string_view text, std::size_t bytes) {
  const auto whole = trim(text);
  const auto safe = printable_text(cut_to_bytes(whole, bytes));
  const auto kept = cut_to_bytes(safe, bytes);
  return std::string{kept} + (whole.size() > bytes || safe.size() > bytes ? "…" : "");
}

} // namespace detach
