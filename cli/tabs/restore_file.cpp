#include "cli/tabs/restore_file.hpp"

#include "cli/tabs/split_words.hpp"
#include "core/base/encoding.hpp"
#include "core/base/json_fields.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <map>

namespace detach::cli {
namespace {

struct Entry {
  std::string tool;
  std::string session_id;
  Path cwd;
  Place place;

  static void fields(auto& self, auto&& field) {
    field("tool", self.tool);
    field("sessionId", self.session_id);
    field("cwd", self.cwd);
    field("terminal", self.place.terminal);
    field("workspaceName", self.place.workspace);
    field("workspaceId", self.place.workspace_id);
    field("surfaceId", self.place.surface_id);
    field("surfaceIndex", self.place.surface_index);
  }
};

Result<Words> flags_in(json::View flags) {
  if (flags.is_null())
    return Words{};
  // Early releases wrote one string.
  return flags.string() ? split_words(flags.text()) : json::decode<Words>(flags);
}

Result<Outsider> outsider_in(json::View item) {
  auto entry = TRY(json::decode<Entry>(item));
  const auto provider = find_provider(entry.tool).value_or(ProviderName::shell());
  if (provider.is_shell()) {
    Words names;
    for (const auto& known : known_agents())
      names.emplace_back(known.name);
    return fail(Code::invalid, "tool: '{:.40}' is neither {}", entry.tool, join(names, " nor "));
  }
  if (!entry.cwd.is_absolute())
    return fail(Code::invalid, "cwd: '{:.200}' is not an absolute path", entry.cwd.native());
  auto flags = TRY(within("flags", flags_in(item["flags"])));
  Outsider outsider{.provider = provider,
                    .cwd = std::move(entry.cwd),
                    .flags = std::move(flags),
                    .place = std::move(entry.place)};
  if (const auto id = as_conversation_id(entry.session_id))
    outsider.conversation = {provider, *id};
  else if (!entry.session_id.empty())
    return fail(Code::invalid, "sessionId: '{:.60}' is not a UUID", entry.session_id);
  return outsider;
}

} // namespace

Result<std::vector<Result<Outsider>>> parse_restore_file(std::string_view text) {
  json::Parser parser;
  const auto document = TRY(parser.parse(without_byte_order_mark(text)));
  if (const auto version = document["version"]; !version.is_null() && version.integer() != 1)
    return fail(Code::incompatible, "it has version {:.20}, and only 1 is known", version.dump());
  const auto list = document.is_array() ? document : document["sessions"];
  if (!list.is_array())
    return fail(Code::invalid, R"(expected an array of sessions, bare or under "sessions")");
  const auto items = list.items();
  if (items.size() > most_restore_entries)
    return fail(Code::invalid, "it has {} entries, and the limit is {}", items.size(),
                most_restore_entries);

  std::vector<Result<Outsider>> entries;
  std::map<std::string, int> repeats;
  std::map<std::pair<ProviderName, Path>, int> residents;
  for (const auto item : items) {
    auto& entry = entries.emplace_back(outsider_in(item));
    if (!entry)
      continue;
    // Reading the file again finds the same sessions; entries that are alike are still two.
    const auto digest = sha256_hex(json::dump(*entry));
    entry->key = fmt::format("listed-{:.16}-{}", digest, ++repeats[digest]);
    entry->place.opened_at = now() + Duration{entries.size()};
    ++residents[{entry->provider, entry->cwd}];
  }
  for (auto& entry : entries)
    if (entry)
      entry->has_neighbour = residents[{entry->provider, entry->cwd}] > 1;
  return entries;
}

} // namespace detach::cli
