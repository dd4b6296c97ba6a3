#include "providers/outside/shared_daemon.hpp"

#include <algorithm>

namespace detach {
namespace {

bool may_own(const DaemonClient& client, const DaemonThread& thread) {
  return thread.opened_at >= client.started_at && thread.cwd.value_or(client.cwd) == client.cwd;
}

} // namespace

std::vector<std::optional<std::string>> match_threads(const std::vector<DaemonClient>& clients,
                                                      std::vector<DaemonThread> threads) {
  std::vector<std::optional<std::string>> matched(clients.size());
  // Each round takes the threads that are all that one client, and only one, can have.
  for (bool progress = true; progress;) {
    std::vector<std::optional<std::string>> claims(clients.size());
    for (std::size_t index = 0; index < clients.size(); ++index) {
      const auto& client = clients[index];
      const auto fits = [&](const DaemonThread& thread) { return may_own(client, thread); };
      if (matched[index])
        continue;
      if (std::ranges::count(threads, client.known, &DaemonThread::id) > 0)
        claims[index] = client.known;
      else if (std::ranges::count_if(threads, fits) == 1)
        claims[index] = std::ranges::find_if(threads, fits)->id;
    }
    progress = false;
    for (std::size_t index = 0; index < clients.size(); ++index) {
      const auto& claim = claims[index];
      if (!claim || (claim != clients[index].known && std::ranges::count(claims, claim) > 1))
        continue;
      matched[index] = claim;
      std::erase_if(threads, [&](const DaemonThread& thread) { return thread.id == claim; });
      progress = true;
    }
  }
  return matched;
}

} // namespace detach
