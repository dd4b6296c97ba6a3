// A fault at every write, fsync and rename of checkpoint and recovery. The linker routes those
// calls through here, and the work runs in a child that the fault may end.
#include "tests/keeping/conversation.hpp"

#include <map>

#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
ssize_t __real_write(int fd, const void* bytes, std::size_t count);
int __real_fsync(int fd);
int __real_rename(const char* from, const char* to);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace detach::test {
namespace {

enum class Fault : std::uint8_t {
  /// The process dies, half way through if it is writing.
  crash,
  /// Like `crash`, and all that was not synced is lost.
  power_cut,
  /// That call and all later ones fail.
  full_disk,
};

constexpr int struck = 42;

struct Injection {
  Fault fault;
  int calls_left;
  /// By inode: a descriptor, and the size that is durable.
  std::map<ino_t, std::pair<int, off_t>> unsynced;
};
std::optional<Injection> injection;

struct stat status_of(int fd) {
  struct stat status{};
  fstat(fd, &status);
  return status;
}

[[noreturn]] void end_child(int status) {
  if (injection->fault == Fault::power_cut)
    for (const auto& [inode, file] : injection->unsynced)
      std::ignore = ftruncate(file.first, file.second);
  _exit(status);
}

/// True if the call is to fail.
bool strikes(const std::function<void()>& last_act = [] {}) {
  if (!injection || --injection->calls_left > 0)
    return false;
  last_act();
  if (injection->fault != Fault::full_disk)
    end_child(struck);
  errno = ENOSPC;
  return true;
}

/// Runs `work` with the fault at that call, and says whether there were that many.
bool is_struck(Fault fault, int call, const std::function<bool()>& work) {
  const int child = fork();
  if (child == 0) {
    injection = {fault, call};
    const bool succeeded = work();
    const bool was_struck = injection->calls_left <= 0;
    end_child(succeeded == was_struck ? 1 : static_cast<int>(was_struck) * struck);
  }
  const int status = os::reap(child);
  REQUIRE_MESSAGE((status == 0 || status == struck), "the outcome did not tell of the fault");
  return status == struck;
}

/// Calls `round` with a fresh conversation for each fault at each call, until it has none left.
void for_every_fault(const std::function<bool(const KeptConversation&, Fault, int)>& round) {
  const Sandbox box;
  for (const auto fault : {Fault::crash, Fault::power_cut, Fault::full_disk}) {
    int call = 0;
    for (bool was_struck = true; was_struck;) {
      const KeptConversation kept{box.root / fmt::format("{}-{}", static_cast<int>(fault), ++call)};
      INFO(kept.home.native());
      was_struck = round(kept, fault, call);
    }
    CHECK(call > 6);
  }
}

const std::string before = KeptConversation::turn("before");
const std::string after_turn = before + KeptConversation::turn(std::string(2 * limits::mib, 'x'));

TEST_CASE("a fault anywhere in a checkpoint leaves that one or the one before") {
  for_every_fault([](const KeptConversation& kept, Fault fault, int call) {
    kept.append(before);
    write_file(kept.companion, "before");
    must(kept.save());
    kept.append(after_turn.substr(before.size()));
    write_file(kept.companion, "after");
    const bool was_struck = is_struck(fault, call, [&] { return kept.save().has_value(); });

    auto elsewhere = kept.conversation();
    elsewhere.home = kept.home / "elsewhere";
    must(checkpoint::restore(must(kept.verify()), elsewhere, kept.replaced));
    const auto restored = [&](const Path& file) {
      return contents(elsewhere.home / file.lexically_relative(kept.home));
    };
    const bool is_new = restored(kept.transcript) == after_turn;
    CHECK((is_new || (was_struck && restored(kept.transcript) == before)));
    CHECK(restored(kept.companion) == (is_new ? "after" : "before"));

    must(kept.save());
    CHECK((kept.recovered() == after_turn));
    return was_struck;
  });
}

TEST_CASE("a fault anywhere in the first checkpoint leaves it whole or absent") {
  for_every_fault([](const KeptConversation& kept, Fault fault, int call) {
    kept.append(before);
    const bool was_struck = is_struck(fault, call, [&] { return kept.save().has_value(); });
    const auto verified = kept.verify();
    CHECK((verified || (was_struck && verified.error().code == Code::not_found)));
    must(kept.save());
    CHECK(kept.recovered() == before);
    return was_struck;
  });
}

TEST_CASE("a fault anywhere in a recovery loses neither the checkpoint nor the live file") {
  for_every_fault([](const KeptConversation& kept, Fault fault, int call) {
    kept.append(after_turn);
    write_file(kept.companion, "kept");
    must(kept.save());
    write_file(kept.transcript, before);
    std::filesystem::remove(kept.companion);
    const bool was_struck = is_struck(fault, call, [&] { return kept.restore().has_value(); });

    if (contents(kept.transcript) != before) {
      CHECK((contents(kept.transcript) == after_turn));
      CHECK(contents(os::list_folder(kept.replaced).at(0)) == before);
    }
    must(kept.restore());
    CHECK((contents(kept.transcript) == after_turn));
    CHECK(contents(kept.companion) == "kept");
    return was_struck;
  });
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker's names.
extern "C" ssize_t __wrap_write(int fd, const void* bytes, std::size_t count) {
  if (const auto file = injection ? std::optional{status_of(fd)} : std::nullopt)
    injection->unsynced.try_emplace(file->st_ino, dup(fd), file->st_size);
  return strikes([&] { __real_write(fd, bytes, count / 2); }) ? -1 : __real_write(fd, bytes, count);
}

extern "C" int __wrap_fsync(int fd) {
  if (strikes())
    return -1;
  if (injection)
    injection->unsynced.erase(status_of(fd).st_ino);
  return __real_fsync(fd);
}

extern "C" int __wrap_rename(const char* from, const char* to) {
  return strikes() ? -1 : __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)

} // namespace detach::test
