#include "power/mac/sleep_notices.hpp"

#include "core/platform/retry.hpp"

#include <unistd.h>

namespace detach::power::mac {

/// The pipe holds one byte while anything waits and none otherwise, so neither end ever blocks.
struct SleepNotices::Mailbox {
  os::Pipe pipe;
  std::mutex mutex;
  std::vector<Announcement> waiting;
};

struct SleepNotices::Delay {
  Delay() = default;
  Delay(const Delay&) = delete;
  Delay& operator=(const Delay&) = delete;
  ~Delay() {
    if (allow)
      allow();
  }

  std::function<void()> allow;
};

class SleepNotices::Listener final : public Announcements {
public:
  explicit Listener(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}

  int fd() const override { return mailbox_->pipe.reader.get(); }
  Result<std::vector<Announcement>> take() override {
    const std::scoped_lock lock{mailbox_->mutex};
    char byte = 0;
    if (!mailbox_->waiting.empty() &&
        os::retry_interrupted([&] { return read(fd(), &byte, 1); }) != 1)
      return fail_errno("cannot read the notices of sleep");
    return std::exchange(mailbox_->waiting, {});
  }

private:
  std::shared_ptr<Mailbox> mailbox_;
};

Result<std::unique_ptr<Announcements>> SleepNotices::listen() {
  auto mailbox = std::make_shared<Mailbox>();
  mailbox->pipe = TRY(os::make_pipe());
  const std::scoped_lock lock{mutex_};
  mailbox_ = mailbox;
  return std::make_unique<Listener>(std::move(mailbox));
}

Lock SleepNotices::delay() {
  auto delay = std::make_shared<Delay>();
  const std::scoped_lock lock{mutex_};
  delay_ = delay;
  return delay;
}

void SleepNotices::sleep_begins(std::function<void()> allow) {
  std::unique_lock lock{mutex_};
  // A delay serves one sleep. Without one, this is the last copy of a new one.
  auto delay = std::exchange(delay_, {}).lock();
  lock.unlock();
  if (!delay)
    delay = std::make_shared<Delay>();
  delay->allow = std::move(allow);
  announce(Announcement::sleep_begins);
}

void SleepNotices::sleep_is_over() {
  announce(Announcement::sleep_is_over);
}

void SleepNotices::announce(Announcement announcement) {
  const std::scoped_lock lock{mutex_};
  const auto mailbox = mailbox_.lock();
  if (!mailbox)
    return;
  const std::scoped_lock mailbox_lock{mailbox->mutex};
  if (!mailbox->waiting.empty() || os::write_all(mailbox->pipe.writer.get(), "!"))
    mailbox->waiting.push_back(announcement);
}

} // namespace detach::power::mac
