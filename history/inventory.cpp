#include "history/inventory.hpp"

#include "core/git/project.hpp"
#include "core/platform/file_status.hpp"
#include "core/store/document.hpp"
#include "core/store/sessions.hpp"
#include "core/store/stored_file.hpp"
#include "providers/agent.hpp"

#include <algorithm>

namespace detach::history {
namespace {

constexpr std::size_t title_bytes = limits::label_bytes;

/// Nothing for what is not a regular file, which might block its reader.
std::optional<Copy> live_copy(const ProviderName& provider, const Path& home, Source source) {
  Copy copy{provider, &home, std::move(source)};
  if (const auto& rows = copy.source.rows_version) {
    copy.version = *rows;
    copy.modified = now();
    return copy;
  }
  auto status = os::status_of_file(copy.source.content);
  copy.is_compressed = !status;
  if (copy.is_compressed)
    status = os::status_of_file(stored_form(copy.source.content));
  if (!status)
    return std::nullopt;
  copy.version = fmt::format("{} {}", status->size, status->change_stamp);
  copy.size = status->size;
  copy.inode = status->inode;
  copy.stamp = status->change_stamp;
  copy.modified =
      Time{std::chrono::floor<Duration>(std::chrono::nanoseconds{status->change_stamp})};
  return copy;
}

/// A checkpoint is read only if it has more than the agent. Of a compressed file that cannot be
/// told, but an agent compresses only what is whole.
bool is_fuller(const Copy& one, const Copy& other) {
  const auto rank = [](const Copy& copy) {
    return std::tuple{copy.source.rows_version || copy.is_compressed, copy.size, !copy.kept_for};
  };
  return rank(one) != rank(other) ? rank(one) > rank(other) : one.name() > other.name();
}

} // namespace

Time Outline::note(const Entry& entry) {
  if (entry.kind == SaidKind::title)
    title = cut_to_bytes(entry.text, title_bytes);
  else
    note(entry.at);
  return entry.at == Time{} ? last : entry.at;
}

void Outline::note(Time at) {
  first = first == Time{} ? at : first;
  last = std::max(last, at);
}

std::string Copy::name() const {
  return source.rows_version ? (*home / source.path).native() : source.content.native();
}

Time KnownConversation::updated_at() const {
  Time latest;
  for (const auto* part : parts)
    latest = std::max(latest, part->outline.last == Time{} ? part->modified : part->outline.last);
  return latest;
}

bool KnownConversation::is_of(const std::vector<ProviderName>& providers) const {
  return providers.empty() || std::ranges::count(providers, provider) > 0;
}

Inventory::Inventory(const Places& places, Names names) : names_(names) {
  Checkpoints checkpoints;
  for (const auto& provider : known_providers())
    for (const auto& folder : os::list_folder(places.paths.sessions(provider)))
      if (!is_in_transit(folder))
        add_keeper(folder, true, checkpoints);
  for (const auto& folder : os::list_folder(places.paths.outsiders()))
    add_keeper(folder, false, checkpoints);
  for (const auto& agent : known_agents())
    homes_.emplace(agent.provider(), agent_of(agent.provider()).home(places.environment, "/"));
  for (const auto& home : homes_)
    add_home(home);
  Stamps live;
  for (const auto& copy : copies)
    live.emplace(copy.source.content.native(), copy.stamp);
  for (const auto& [folder, manifest] : checkpoints)
    add_checkpoint(folder, manifest, live);
}

void Inventory::add_keeper(const Path& folder, bool is_session, Checkpoints& found) {
  auto checkpoints = os::list_folder(checkpoint_folder(folder, ""));
  std::shared_ptr<const Meta> meta;
  // Until its first checkpoint, only a session's record names its agent's config folder.
  if (is_session && (names_ == Names::wanted || checkpoints.empty()))
    if (auto loaded = load_document<Meta>(folder / meta_file))
      meta = std::make_shared<const Meta>(std::move(*loaded));
  if (meta && meta->conversation) {
    add_session(meta->conversation->id, meta);
    homes_.emplace(meta->conversation->provider, meta->conversation->home);
  }
  for (auto& checkpoint : checkpoints) {
    if (meta)
      add_session(checkpoint.filename(), meta);
    if (auto manifest = load_manifest(checkpoint)) {
      homes_.emplace(manifest->provider, manifest->home);
      found.emplace_back(std::move(checkpoint), std::move(*manifest));
    }
  }
}

void Inventory::add_session(const std::string& id, const std::shared_ptr<const Meta>& meta) {
  if (auto& known = sessions_[id]; !known || known->created_at < meta->created_at)
    known = meta;
}

void Inventory::add_checkpoint(const Path& folder, const Manifest& manifest, const Stamps& live) {
  const auto& home = homes_.emplace(manifest.provider, manifest.home).first->second;
  const auto add = [&](const Path& path, const Piece& piece, bool is_archive) {
    if (piece.name.contains('/'))
      return;
    auto copy = live_copy(manifest.provider, home,
                          {.path = path, .content = folder / piece.name, .length = piece.length});
    if (!copy)
      return;
    copy->size = std::min(copy->size, piece.length);
    copy->version += ' ' + piece.hash;
    copy->kept_for = manifest.cwd;
    copy->is_archive = is_archive;
    if (is_archive)
      copy->identity = {manifest.id, piece.name, true};
    copies.push_back(std::move(*copy));
  };
  // Most copies are of a file that its agent still has, unchanged, and so would never be chosen.
  const auto is_spare = [&](const FileCopy& file) {
    const auto original = live.find(fmt::format("{}/{}", home.native(), file.path.native()));
    return original != live.end() && file.agrees_with(original->second);
  };
  for (const auto* files : {&manifest.transcripts, &manifest.large_files})
    for (const auto& file : *files)
      if ((files == &manifest.transcripts || file.path.extension() == ".jsonl") && !is_spare(file))
        add(file.path, file.piece, false);
  for (const auto& archive : manifest.archives)
    add({}, archive, true);
}

void Inventory::add_home(const Home& home) {
  const auto& [provider, folder] = home;
  if (!folder.is_absolute())
    return;
  auto sources = history_of(provider).list(folder);
  copies.reserve(copies.size() + sources.size());
  for (auto& source : sources)
    if (auto copy = live_copy(provider, folder, std::move(source)))
      copies.push_back(std::move(*copy));
}

void Inventory::identify_all() {
  for (auto& copy : copies)
    if (!copy.is_archive)
      copy.identity = copy.reader().identify(copy.source);
}

std::vector<KnownConversation> Inventory::conversations() {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Key, Copy*> fullest;
  for (auto& copy : copies) {
    if (!copy.identity)
      continue;
    auto& chosen =
        fullest[{copy.identity->conversation, copy.provider.text(), copy.identity->part}];
    if (chosen == nullptr || is_fuller(copy, *chosen))
      chosen = &copy;
  }
  std::vector<KnownConversation> all;
  all.reserve(fullest.size());
  for (const auto& [key, copy] : fullest) {
    const auto& identity = *copy->identity;
    if (all.empty() || all.back().id != identity.conversation ||
        all.back().provider != copy->provider)
      all.push_back({copy->provider, identity.conversation});
    (identity.is_sub_agent ? all.back().sub_agents : all.back().parts).push_back(copy);
  }
  return all;
}

const Meta* Inventory::session_of(const KnownConversation& conversation) const {
  const auto found = sessions_.find(conversation.id);
  return found != sessions_.end() ? found->second.get() : nullptr;
}

std::optional<Path> Inventory::folder_of(const KnownConversation& conversation) const {
  if (const auto* session = session_of(conversation); session && session->provider.is_agent())
    return session->project_dir;
  for (const auto* part : conversation.parts)
    if (!part->outline.folder.empty())
      return part->outline.folder;
  for (const auto* part : conversation.parts)
    if (auto folder =
            part->kept_for ? part->kept_for : part->reader().folder_of(part->source, *part->home))
      return folder;
  return std::nullopt;
}

bool Inventory::is_in(const KnownConversation& conversation, const ProjectFilter& project) const {
  const auto folder = folder_of(conversation);
  if (!folder)
    return false;
  // An agent that was started by hand may work in any folder of a project.
  const auto root = project_root(*folder);
  const auto* session = session_of(conversation);
  const bool is_task = session != nullptr && session->worktree;
  return (project.root && is_below(*folder, *project.root)) ||
         project.matches(root, is_task ? session->worktree->repository : main_checkout(root));
}

std::string_view Inventory::outside_title(const KnownConversation& conversation) {
  if (conversation.parts.empty())
    return {};
  const auto& part = *conversation.parts.back();
  const auto [titles, is_new] = titles_.try_emplace({part.provider, *part.home});
  if (is_new)
    titles->second = part.reader().titles(*part.home);
  if (const auto found = titles->second.find(conversation.id); found != titles->second.end())
    return cut_to_bytes(found->second, title_bytes);
  // The session remembers it after the agent has forgotten.
  const auto* session = session_of(conversation);
  if (session == nullptr || !session->conversation ||
      session->conversation->id != conversation.id || !session->conversation->title)
    return {};
  return *session->conversation->title;
}

protocol::ConversationHead Inventory::head_of(const KnownConversation& conversation) {
  protocol::ConversationHead head{.provider = conversation.provider,
                                  .agent_session_id = conversation.id,
                                  .updated_at = format_time(conversation.updated_at())};
  if (names_ == Names::wanted) {
    head.project_dir = folder_of(conversation);
    if (const auto* session = session_of(conversation)) {
      head.session_name = session->session_name;
      head.name = session->display_name.value_or(session->typed_name);
    }
    if (const auto title = outside_title(conversation); !title.empty())
      head.title = title;
  }
  for (const auto* part : conversation.parts) {
    if (!part->outline.title.empty())
      head.title = part->outline.title;
    if (!head.started_at && part->outline.first != Time{})
      head.started_at = format_time(part->outline.first);
    head.from_checkpoint |= part->kept_for.has_value();
  }
  return head;
}

bool Inventory::looks_in(std::string_view home) const {
  return std::ranges::any_of(homes_, [&](const Home& one) { return one.second.native() == home; });
}

} // namespace detach::history
