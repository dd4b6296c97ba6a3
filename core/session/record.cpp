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

} // namespace detach
