// The scout's actor: a thin shell around `Scout`.
#include "actors/messages.hpp"
#include "actors/scout/scout.hpp"

namespace detach {
namespace {

class ScoutState {
public:
  ScoutState(Runtime runtime, ScoutActor::pointer self, const Paths& paths,
             const Settings& settings, const SupervisorActor& supervisor)
      : scope_(make_scope(runtime, self)), scout_(scope_, paths, settings, [supervisor](Call call) {
          caf::anon_send(supervisor, msg::Request{std::move(call)});
        }) {}

  ScoutActor::behavior_type behavior() {
    return {
        resume,
        [this](const msg::Request& message) { scout_.handle(message.call); },
        [this](const msg::Reconfigure& message) { scout_.reconfigure(message.settings); },
    };
  }

private:
  Scope scope_;
  Scout scout_;
};

} // namespace

ScoutActor spawn_scout(Runtime runtime, const Paths& paths, const Settings& settings,
                       const SupervisorActor& supervisor) {
  return spawn_actor<ScoutActor, ScoutState>(runtime, paths, settings, supervisor);
}

} // namespace detach
