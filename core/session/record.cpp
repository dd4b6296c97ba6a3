#include "core/session/record.hpp"

#include <algorithm>

namespace detach {

bool Record::is_live() const {
  return allows(Action::stop) || effective_status == Status::starting ||
         effective_status == Status::recovering || effective_status == Status::hung;
}

bool Record::allows(Action action) const {
  return std::ranges::find(health_actions, action) != health_actions.end();
}

void Record::set_power(const PowerStatus& status) {
  power_protection_state = name_of(status.state);
  power_reason = status.reason;
}

} // namespace detach
