#include "power/sleep_service.hpp"

#include "power/darwin/iokit.hpp"

namespace detach::power {
namespace {

class IokitService final : public SleepService {
public:
  SleepReply ask(const SleepRequest& request) override {
    return mac::answer(request, iokit_system());
  }
};

} // namespace

const std::string_view no_sleep_service = "no IOKit";

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems keep it.
std::unique_ptr<SleepService> SleepService::of_this_system(Path) {
  return std::make_unique<IokitService>();
}

} // namespace detach::power
