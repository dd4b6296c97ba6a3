// A sandbox whose `claude` and `codex` are the mock agent (README.md has its script).
//
//   AgentSandbox box;
//   box.start_agent("claude", "review");
//   CHECK(box.ok({"ask", "review", "hello"}) == "ACK hello\n");
#pragma once

#include "tests/support/sandbox.hpp"

namespace detach::test {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a test may die of no memory.
inline const Words both_agents{"claude", "codex"};

inline Path mock_agent(std::string_view agent) {
  return Path{DETACH_SOURCE_DIR} / "tests" / "mock_agent" / agent;
}

class AgentSandbox : public Sandbox {
public:
  AgentSandbox() {
    environment.set("DETACH_CLAUDE_BIN", mock_agent("claude").native());
    environment.set("DETACH_CODEX_BIN", mock_agent("codex").native());
    environment.set("MOCK_AGENT_LOG", log_file().native());
  }

  /// Starts it detached, and returns once it is idle in a conversation.
  void start_agent(const std::string& agent, const std::string& name,
                   const Words& more = {}) const {
    Words arguments{agent, "-d", "-n", name};
    arguments.insert(arguments.end(), more.begin(), more.end());
    ok(arguments);
    await_state(name, "idle");
    REQUIRE(eventually([&] { return !conversation(name).empty(); }));
  }

  void await_state(const std::string& name, const std::string& states) const {
    ok({"wait", name, "--state", states, "--timeout", format_duration(patience)});
  }

  std::string conversation(const std::string& name) const {
    return record(name).text("agent_session_id");
  }

  /// Runs a slash command, and returns the conversation that the agent itself says it is then in.
  std::string slash(const std::string& name, const std::string& command) const {
    const auto before = logged("command").size();
    ok({"run", name, command});
    REQUIRE(eventually([&] { return logged("command").size() > before; }));
    return logged("command").back().text("id");
  }

  /// The entries of one kind in the agents' log, oldest first.
  std::vector<Json> logged(std::string_view event) const {
    auto text = contents(log_file());
    text.erase(text.rfind('\n') + 1);
    auto entries = Json::lines(text);
    std::erase_if(entries, [&](const Json& entry) { return entry.text("event") != event; });
    return entries;
  }

  /// Waits for the launch of that number, counted from 1.
  Json launch(std::size_t number = 1) const {
    REQUIRE(eventually([&] { return logged("launch").size() >= number; }));
    return std::move(logged("launch")[number - 1]);
  }

  /// The prompts that the agents have taken.
  Words prompts() const {
    Words taken;
    for (const auto& entry : logged("prompt"))
      taken.push_back(entry.text("prompt"));
    return taken;
  }

  Path log_file() const { return root / "mock-agent.jsonl"; }
};

/// The items of an array, such as a launch's "argv".
inline Words strings_in(json::View array) {
  Words strings;
  for (const auto item : array.items())
    strings.emplace_back(item.text());
  return strings;
}

} // namespace detach::test
