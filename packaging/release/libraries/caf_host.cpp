// CAF names its node by a digest of the machine's network cards and disk. On macOS that means
// running diskutil at each start, and the digest's code has a licence that binds its users.
// detach's actors never leave their process, so any name will do that is not all zeros.
#include <caf/detail/get_mac_addresses.hpp>
#include <caf/detail/get_root_uuid.hpp>
#include <caf/detail/ripemd_160.hpp>

namespace caf::detail {

std::vector<iface_info> get_mac_addresses() {
  return {};
}

std::string get_root_uuid() {
  return {};
}

void ripemd_160(std::array<std::uint8_t, 20>& digest, const std::string& /*data*/) {
  digest.fill(1);
}

} // namespace caf::detail
