// Every copy of every transcript on this machine, and which of them are to be read.
#pragma once

#include "core/protocol/history_requests.hpp"
#include "core/store/manifest.hpp"
#include "core/store/paths.hpp"
#include "providers/history.hpp"

#include <deque>
#include <set>
#include <unordered_map>

namespace detach::history {

/// Where to look.
struct Places {
  Paths paths;
  /// It names the agents' config folders. Those that sessions have used are looked in too.
  Environment environment;
};

/// What reading a source has shown of it as a whole.
struct Outline {
  std::string folder;
  std::string title;
  Time first;
  Time last;

  /// Gives the entry's time, which for one that has none is that of the entry before.
  Time note(const Entry& entry);
  void note(Time at);
};

struct Copy {
  ProviderName provider;
  /// The inventory has it.
  const Path* home = nullptr;
  Source source;
  /// It changes whenever the content does.
  std::string version;
  std::uint64_t size = 0;
  std::uint64_t inode = 0;
  /// As `os::change_stamp` gives it; 0 for rows.
  std::int64_t stamp = 0;
  Time modified;
  /// Set for a checkpoint's copy: the folder that its conversation worked in.
  std::optional<Path> kept_for;
  /// A checkpoint's archive, of which only the usage of sub-agents is wanted.
  bool is_archive = false;
  /// Its agent has put a compressed file in the place of `source.content`.
  bool is_compressed = false;

  // These are found out by reading it, or taken from a cache.
  std::optional<Identity> identity;
  Outline outline;
  /// Its id in that cache.
  std::int64_t row = 0;

  /// The same in each run, and no other copy's.
  std::string name() const;
  const Reader& reader() const { return history_of(provider); }
};

struct KnownConversation {
  ProviderName provider;
  std::string id;
  /// One copy of each part, oldest first.
  std::vector<Copy*> parts;
  std::vector<Copy*> sub_agents;

  /// When something was last said in it. Its parts must have been read.
  Time updated_at() const;
  /// None stands for all.
  bool is_of(const std::vector<ProviderName>& providers) const;
};

class Inventory {
public:
  /// Whether a head names its session, project and title. A total needs none of them, and the
  /// sessions' records take as long to read as all the rest.
  enum class Names : std::uint8_t { wanted, unwanted };

  /// It opens no transcript.
  explicit Inventory(const Places& places, Names names = Names::wanted);
  Inventory(const Inventory&) = delete;
  Inventory& operator=(const Inventory&) = delete;

  /// For a caller that has no cache to take the identities from.
  void identify_all();
  /// Of the copies whose identity is known. They point into `copies`.
  std::vector<KnownConversation> conversations();
  /// The newest session that has been in that conversation.
  const Meta* session_of(const KnownConversation& conversation) const;
  /// Its parts must have been read.
  protocol::ConversationHead head_of(const KnownConversation& conversation);
  /// Its parts must have been read.
  bool is_in(const KnownConversation& conversation, const ProjectFilter& project) const;
  /// A title that no transcript has; "" for none.
  std::string_view outside_title(const KnownConversation& conversation);
  bool looks_in(std::string_view home) const;

  std::vector<Copy> copies;

private:
  using Home = std::pair<ProviderName, Path>;
  using Checkpoints = std::deque<std::pair<Path, Manifest>>;
  /// By file.
  using Stamps = std::unordered_map<std::string, std::int64_t>;

  /// The folder of a session, or of an agent outside detach.
  void add_keeper(const Path& folder, bool is_session, Checkpoints& found);
  void add_checkpoint(const Path& folder, const Manifest& manifest, const Stamps& live);
  void add_session(const std::string& id, const std::shared_ptr<const Meta>& meta);
  void add_home(const Home& home);
  std::optional<Path> folder_of(const KnownConversation& conversation) const;

  Names names_;
  std::set<Home> homes_;
  std::map<std::string, std::shared_ptr<const Meta>, std::less<>> sessions_;
  std::map<Home, std::map<std::string, std::string>> titles_;
};

} // namespace detach::history
