#include "actors/power/lease.hpp"

namespace detach {

void Lease::want(bool is_wanted) {
  if (is_wanted) {
    ending_.reset();
    if (!hold_)
      hold_ = ports_.acquire();
  } else if (hold_ && !ending_) {
    ending_ = scope_.after(grace, [this] { release_when_durable(); });
  }
}

void Lease::release_when_durable() {
  ending_ = scope_.after(checkpoint_patience, [this] { hold_.reset(); });
  // If another turn has begun meanwhile, this checkpoint says nothing about it.
  ports_.checkpoint([this, ending = std::weak_ptr{ending_}] {
    if (!ending.expired())
      hold_.reset();
  });
}

} // namespace detach
