// dch's command line, for its users' scripts and hooks (docs/migrating.md). There, only live
// sessions exist, under their names as typed.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::dch {

struct Form {
  /// Empty for the form without one.
  std::string_view flag;
  std::string_view usage;
  std::string_view summary;
  /// The command of detach whose syntax the words after the flag have.
  std::string_view command;
  /// Without it, that command runs.
  Result<> (*run)(Context&) = nullptr;
};

const std::vector<Form>& forms();

/// This process was started under the name `dch`.
bool is_called();
/// "alias (name)", for the pickers.
std::string label(const protocol::Listing& session);
Result<> run(Words words);

} // namespace detach::cli::dch
