#pragma once

#include "core/platform/spawn.hpp"

namespace detach::power {

/// The output of one of Apple's own tools, whatever the user's PATH holds.
inline Result<std::string> run_apple_tool(Words command) {
  const auto name = command.front();
  command.front() = TRY(os::find_program(name, Environment{{"PATH=/usr/bin:/usr/sbin"}}, "/"));
  auto ran = TRY(os::run({std::move(command), Environment::current()}, "", 10s));
  if (ran.status != 0)
    return fail(Code::failed, "{} failed with status {}: {}", name, ran.status, ran.complaint());
  return std::move(ran.output);
}

} // namespace detach::power
