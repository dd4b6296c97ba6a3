// A sandbox whose sessions run under tmux: the one that DETACH_TEST_TMUX names, else the system's.
#pragma once

#include "tests/mock_agent/mock_agent.hpp"
#include "tests/support/terminal.hpp"

namespace detach::test {

class TmuxSandbox : public AgentSandbox {
public:
  TmuxSandbox() {
    environment.set("DETACH_TMUX_BIN", program);
    write_file(paths().config_file(), "transport = 'tmux'\n");
  }

  /// Runs a command in detach's server, and gives its output without the last line feed.
  std::string tmux(Words words) const {
    words.insert(words.begin(), {program, "-u", "-S", paths().tmux_socket(), "-f", "/dev/null"});
    const auto outcome = run(words);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out.substr(0, outcome.out.find_last_not_of('\n') + 1);
  }

  /// Expands a format for the active pane of the shell session "job".
  std::string show(const std::string& format) const {
    return tmux({"display", "-p", "-t", "=detach-shell-job:", format});
  }
  [[nodiscard]] bool comes_to(const std::string& format, std::string_view value) const {
    return eventually([&] { return show(format) == value; });
  }

  /// Returns once tmux has the client and has drawn its bar.
  Terminal attach(const std::string& name, TerminalOptions options = {{120, 24}}) const {
    Terminal terminal{*this, {"detach", "attach", name}, std::move(options)};
    REQUIRE(reaches(name, "clients", "1"));
    REQUIRE(eventually([&] { return terminal.mode(1049) && !terminal.rows().back().empty(); }));
    return terminal;
  }

  int server_pid() const { return parse_number<int>(tmux({"display", "-p", "#{pid}"})).value(); }

  const std::string program = Environment::current().get("DETACH_TEST_TMUX").value_or("tmux");
};

} // namespace detach::test
