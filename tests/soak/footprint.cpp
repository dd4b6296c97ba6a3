#include "tests/soak/footprint.hpp"

#include "tests/support/job.hpp"

namespace detach::test {
namespace {

bool has_zombie_child(int pid) {
  return std::ranges::any_of(
      os::list_folder(fmt::format("/proc/{}/task", pid)), [](const Path& thread) {
        const auto children = contents(thread / "children");
        return std::ranges::any_of(split(children, ' '), [](std::string_view child) {
          return os::find_process(parse_number<int>(child).value_or(0))
              .value_or(os::Process{})
              .is_zombie;
        });
      });
}

} // namespace

Footprint footprint_of(int pid) {
  const auto pages = contents(fmt::format("/proc/{}/statm", pid));
  return {pid, os::list_folder(fmt::format("/proc/{}/fd", pid)).size(),
          4 * parse_number<int>(split(pages, ' ').at(1)).value()};
}

void check_nothing_left_open(int pid, const Footprint& before) {
  constexpr std::size_t spare_descriptors = 4;
  CHECK(eventually(
      [&] { return footprint_of(pid).descriptors <= before.descriptors + spare_descriptors; }));
  CHECK(eventually([&] { return !has_zombie_child(pid); }));
}

void check_no_growth(int pid, const Footprint& before) {
  check_nothing_left_open(pid, before);
// A sanitizer keeps a history that grows on purpose.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  constexpr int spare_kib = 2048;
  CHECK(footprint_of(pid).resident_kib <= before.resident_kib + spare_kib);
#endif
}

} // namespace detach::test
