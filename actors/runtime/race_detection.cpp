#include "actors/runtime/race_detection.hpp"

#ifdef __SANITIZE_THREAD__

#include <sanitizer/tsan_interface.h>

extern "C" {
/// CAF frees a message, and the shell of an actor that has ended, by counts that are unseen too.
const char* __tsan_default_suppressions() {
  return "race:block_dtor\nrace:data_dtor\nrace:caf::ref_counted::deref\n";
}
}

namespace detach {
namespace {

class OrderedElement final : public caf::mailbox_element {
public:
  explicit OrderedElement(caf::mailbox_element_ptr inner)
      : mailbox_element(std::move(inner->sender), inner->mid, std::move(inner->stages)),
        inner_(std::move(inner)) {}
  ~OrderedElement() override { inner(); }

  caf::type_erased_tuple& content() override { return inner().content(); }
  const caf::type_erased_tuple& content() const override { return inner().content(); }
  caf::message move_content_to_message() override { return inner().move_content_to_message(); }
  caf::message copy_content_to_message() const override {
    return inner().copy_content_to_message();
  }

private:
  caf::mailbox_element& inner() const {
    __tsan_acquire(const_cast<OrderedElement*>(this));
    return *inner_;
  }

  caf::mailbox_element_ptr inner_;
};

} // namespace

caf::mailbox_element_ptr with_visible_order(caf::mailbox_element_ptr element) {
  auto* ordered = new OrderedElement{std::move(element)};
  __tsan_release(ordered);
  return caf::mailbox_element_ptr{ordered};
}

} // namespace detach

#endif
