// What both soaks run in: a small disk for the state, and a process that is none of detach's.
#pragma once

#include "tests/mock_agent/mock_agent.hpp"

namespace detach::test {

/// A number from the test's environment.
int setting(std::string_view variable, int otherwise);

class SoakSandbox : public AgentSandbox {
public:
  SoakSandbox();
  SoakSandbox(const SoakSandbox&) = delete;
  SoakSandbox& operator=(const SoakSandbox&) = delete;
  ~SoakSandbox();

  void fill_disk() const;
  void free_disk() const;
  void delete_sockets() const;

  /// The bystander ends at the first signal of any kind.
  void start_bystander();
  void check_bystander() const;

  /// The arguments that start a session which prints numbered lines.
  static Words counter(const std::string& name);
  void check_no_line_missing(const std::string& counter) const;

private:
  const Path disk_ = root / "disk";
  std::optional<Job> bystander_;
};

} // namespace detach::test
