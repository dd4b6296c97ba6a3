#include "cli/asking.hpp"
#include "cli/install/reference.hpp"
#include "cli/install/rootless.hpp"
#include "cli/install/verbs.hpp"

namespace detach::cli::verbs {

Result<> internal(const Words& words) {
  const Words rest{words.begin() + 1, words.end()};
  if (words.front() == "__install" && rest.size() == 1)
    return install::Rootless{rest.front()}.take_in(install::Payload::running());
  if (words.front() == "__manual")
    return print(rest == Words{"dch"} ? install::dch_manual() : install::manual());
  if (words.front() == "__complete" && !rest.empty()) {
    auto context = TRY(local_context());
    return print(install::completions(context, rest));
  }
  return fail(Code::invalid, "'{}' is not a command; see 'detach --help'", join(words, " "));
}

} // namespace detach::cli::verbs
