#include "tests/soak/soak_sandbox.hpp"

#include <fcntl.h>
#include <sys/mount.h>

namespace detach::test {
namespace {

constexpr std::string_view note_signals = R"(
import signal
caught = signal.valid_signals()
signal.pthread_sigmask(signal.SIG_BLOCK, caught)
print(signal.sigwait(caught))
)";

} // namespace

int setting(std::string_view variable, int otherwise) {
  return parse_number<int>(Environment::current().get(variable).value_or("")).value_or(otherwise);
}

SoakSandbox::SoakSandbox() {
  start_bystander();
  must(os::make_folders(disk_));
  REQUIRE(mount("small", disk_.c_str(), "tmpfs", 0, "size=64m") == 0);
  environment.set("DETACH_STATE_ROOT", (disk_ / "state").native());
}

SoakSandbox::~SoakSandbox() {
  umount2(disk_.c_str(), MNT_DETACH);
}

void SoakSandbox::fill_disk() const {
  for (const auto file = must(os::open_file(disk_ / "filler", O_WRONLY | O_CREAT));
       os::write_all(file.get(), std::string(limits::mib, 'x'));) {
  }
}

void SoakSandbox::free_disk() const {
  std::filesystem::remove(disk_ / "filler");
}

void SoakSandbox::delete_sockets() const {
  for (const auto& file : os::list_folder(paths().run()))
    if (is_socket(symlink_status(file)))
      std::filesystem::remove(file);
}

void SoakSandbox::start_bystander() {
  bystander_.emplace(command({"python3", "-IS", "-c", std::string{note_signals}}), "");
}

void SoakSandbox::check_bystander() const {
  REQUIRE_MESSAGE(is_running(bystander_->pid()), "a stranger got the signal ", bystander_->out());
}

Words SoakSandbox::counter(const std::string& name) {
  return {"spawn", name, "--", "python3", "-IS", Path{DETACH_SOURCE_DIR} / "tests/soak/counter.py"};
}

void SoakSandbox::check_no_line_missing(const std::string& counter) const {
  const auto output = ok({"read", counter, "--recent", "10000"});
  std::vector<int> numbers;
  for (const auto line : split(output, '\n'))
    if (const auto number = parse_number<int>(line))
      numbers.push_back(*number);
  CHECK((std::ranges::adjacent_find(numbers, [](int one, int next) { return next != one + 1; }) ==
         numbers.end()));
}

} // namespace detach::test
