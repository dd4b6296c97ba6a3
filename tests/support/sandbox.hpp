// A detach of a test's own: a scratch home with a git project in it, and a clean environment.
//
//   Sandbox box;
//   box.ok({"spawn", "job", "--", "cat"});
//   CHECK(box.record("job").text("transport") == box.transport());
//
// Inside tests/lab it keeps the lab's home, project and variables, and has its own state and
// config.
#pragma once

#include "core/store/paths.hpp"
#include "tests/support/job.hpp"

namespace detach::test {

/// A program in the build's bin/.
Path built(std::string_view program);

class Sandbox {
public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  /// Kills all that the sandbox caused, and fails the test if a sanitizer has reported.
  ~Sandbox();

  /// DETACH_TEST_TRANSPORT, or "pty".
  static std::string transport();

  /// Runs `detach ARGUMENTS` to its end.
  Outcome detach(const Words& arguments, std::string_view input = "") const;
  /// Like `detach`, but requires success and gives the standard output.
  std::string ok(const Words& arguments, std::string_view input = "") const;
  /// Like `detach`, but requires status 1 and gives the standard error.
  std::string refused(const Words& arguments, std::string_view input = "") const;
  /// Starts `detach ARGUMENTS` in the background.
  Job start(const Words& arguments, std::string_view input = "") const;
  /// Runs any program to its end.
  Outcome run(const Words& words, std::string_view input = "") const;
  /// `words` with its program found in PATH, for a `Job` or a `Terminal`.
  os::Command command(Words words) const;

  /// Puts an executable first in PATH. `text` starts with its "#!" line.
  Path install(std::string_view name, std::string_view text) const;
  /// Replaces config.toml, keeping the transport.
  void configure(std::string_view toml) const;

  /// What `status --json` gives.
  Json record(const std::string& name) const;
  /// Whether a member of the record came to have `value` in time: a string's text, else its JSON.
  [[nodiscard]] bool reaches(const std::string& name, std::string_view key,
                             std::string_view value) const;
  /// The live processes of this sandbox that are called `name`, such as "detach-holder".
  std::vector<int> processes(std::string_view name) const;
  /// 0 if none runs.
  int daemon_pid() const;
  int holder_pid(const std::string& name) const;
  int program_pid(const std::string& name) const;
  Paths paths() const { return must(Paths::from(environment)); }

  /// Removed at the end; a place for the test's own files.
  const Path root;
  const Path home;
  const Path project;
  /// Where commands run, at first `project`, and their environment. A test may change both.
  Path folder;
  Environment environment;

private:
  bool owns(const os::Process& process) const;
  void end_processes() const;

  /// The test's processes that are older than the sandbox.
  std::vector<os::Process> elders_;
};

/// `TEST_CASE("..." * native_only())`, for what docs/tmux.md lists as different under tmux.
inline doctest::skip native_only() {
  return {Sandbox::transport() != "pty"};
}

} // namespace detach::test
