// Long calls that outlive the link, and text that comes from a machine that is not trusted.
#pragma once

#include "cli/command.hpp"

namespace detach::cli::remote {

/// Makes `call`, and with --host again each time that the link has dropped, until the timeout.
/// `call` is given what is left of that. A host that never answered is not waited for.
Result<json::View> persist(Context& context, std::optional<Duration> timeout,
                           const std::function<Result<json::View>(std::optional<Duration>)>& call);

/// Joins a log that is sent again from its start to what has been printed of it.
class LogSeam {
public:
  void printed(std::string_view text);
  std::string_view unseen(std::string_view log) const;

private:
  std::string tail_;
  std::size_t total_ = 0;
};

/// Keeps styles and links if `styled`, and makes all else that a terminal could act on printable.
std::string harmless(std::string_view text, bool styled);

} // namespace detach::cli::remote
