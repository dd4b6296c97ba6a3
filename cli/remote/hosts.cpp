#include "cli/remote/hosts.hpp"

#include <algorithm>

namespace detach::cli::remote {
namespace {

constexpr std::size_t host_bytes = 320;

Path hosts_file(const Paths& paths) {
  return paths.config_root / "hosts";
}

Result<Words> read_lines(const Paths& paths) {
  const auto text = TRY(os::read_file_if_present(hosts_file(paths)));
  const auto lines = split(without_byte_order_mark(text), '\n');
  return Words{lines.begin(), lines.end()};
}

Result<> write_lines(const Paths& paths, const Words& lines) {
  TRY(os::make_folders(paths.config_root));
  return os::replace_linked_file(hosts_file(paths), lines.empty() ? "" : join(lines, "\n") + '\n');
}

std::string_view host_in(std::string_view line) {
  return trim(line.substr(0, line.find('#')));
}

} // namespace

Result<> check_host(std::string_view host) {
  const auto is_safe = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view{"._-@:+"}.contains(static_cast<char>(byte));
  };
  if (host.empty() || host.size() > host_bytes || host.starts_with('-') || host.contains("@-") ||
      !std::ranges::all_of(host, is_safe))
    return fail(Code::invalid,
                "'{}' is not a host; give [USER@]NAME, or an alias from your ssh config",
                cut_to_bytes(host, host_bytes));
  return {};
}

Result<Words> load_hosts(const Paths& paths) {
  Words hosts;
  for (const auto& line : TRY(read_lines(paths))) {
    const auto host = host_in(line);
    if (host.empty() || host == this_host || std::ranges::count(hosts, host) > 0)
      continue;
    TRY(within(hosts_file(paths).native(), check_host(host)));
    hosts.emplace_back(host);
  }
  return hosts;
}

Result<bool> add_host(const Paths& paths, const std::string& host) {
  TRY(check_host(host));
  if (host == this_host)
    return fail(Code::invalid, "'{}' stands for this machine, which is always there", host);
  auto lines = TRY(read_lines(paths));
  if (std::ranges::count(lines, host, host_in) > 0)
    return false;
  lines.push_back(host);
  TRY(write_lines(paths, lines));
  return true;
}

Result<bool> remove_host(const Paths& paths, const std::string& host) {
  auto lines = TRY(read_lines(paths));
  if (host.empty() ||
      std::erase_if(lines, [&](const auto& line) { return host_in(line) == host; }) == 0)
    return false;
  TRY(write_lines(paths, lines));
  return true;
}

std::optional<std::string> take_host(std::string& name, const Words& hosts) {
  std::optional<std::string> longest;
  for (const auto& host : hosts)
    if (name.starts_with(host + ':') && host.size() > longest.value_or("").size())
      longest = host;
  if (longest)
    name.erase(0, longest->size() + 1);
  return longest;
}

} // namespace detach::cli::remote
