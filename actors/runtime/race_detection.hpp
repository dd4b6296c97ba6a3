// CAF's library is not built with ThreadSanitizer, which therefore misses that a worker's message
// is sent before it is read. This tells it of that ordering and of no other.
#pragma once

#include <caf/mailbox_element.hpp>

namespace detach {

#ifdef __SANITIZE_THREAD__

/// The same message. Whoever reads it is ordered after this call.
caf::mailbox_element_ptr with_visible_order(caf::mailbox_element_ptr element);

template <class Base>
class VisiblyOrdered : public Base {
public:
  using Base::Base;
  using Base::enqueue;

  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* unit) override {
    Base::enqueue(with_visible_order(std::move(element)), unit);
  }
};

#else

template <class Base>
using VisiblyOrdered = Base;

#endif

} // namespace detach
