// The releases that pack-releases has made, and ways to get at them.
#pragma once

#include "core/base/version.hpp"
#include "tests/install/findings.hpp"
#include "tests/support/sandbox.hpp"

namespace detach::test {

/// "first" or "second".
inline Path release(std::string_view name) {
  return Path{DETACH_BUILD_DIR} / "releases" / name;
}

inline Path install_sh() {
  return release("first") / "install.sh";
}

inline std::string own_target(const Sandbox& box) {
  return std::string{trim(box.run({"sh", install_sh(), "--target"}).out)};
}

inline std::string archive_name(std::string_view target) {
  return fmt::format("detach-{}-{}.tar.gz", version, target);
}

/// Requires that it succeeded, and gives the standard output.
inline std::string succeeded(const Outcome& outcome) {
  REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  return outcome.out;
}

inline auto examine(const Sandbox& box, const Path& program) {
  return findings_of(box.run({program, "doctor", "--json"}));
}

/// Puts `folder` first in PATH.
inline void prefer(Sandbox& box, const Path& folder) {
  box.environment.set("PATH", fmt::format("{}:{}", folder.native(), *box.environment.get("PATH")));
}

/// Serves a folder over HTTP on loopback.
class WebServer {
public:
  WebServer(const Sandbox& box, const Path& folder)
      : job_(box.command({"python3", "-um", "http.server", "-b", "127.0.0.1", "-d", folder, "0"}),
             "") {
    REQUIRE(job_.prints("/) ..."));
    const auto said = job_.out();
    const auto start = said.find("http://");
    url = said.substr(start, said.find("/)") - start);
  }

  std::string url;

private:
  Job job_;
};

} // namespace detach::test
