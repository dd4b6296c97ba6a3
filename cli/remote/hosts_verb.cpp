// hosts add, remove and list.
#include "cli/remote/hosts.hpp"
#include "cli/remote/link.hpp"
#include "cli/remote/verbs.hpp"

namespace detach::cli::remote {
namespace {

Result<> show(const Context& context) {
  for (const auto& host : TRY(load_hosts(context.client.paths())))
    TRY(print_line(context.arguments.has("json")
                       ? json::Value::object().set("host", json::encode(host)).dump()
                       : host));
  return {};
}

Result<> add(const Context& context, const std::string& host) {
  const bool is_new = TRY(add_host(context.client.paths(), host));
  return print_line(is_new ? "Added " + host : host + " is there already");
}

Result<> drop(const Context& context, const std::string& host) {
  if (!TRY(remove_host(context.client.paths(), host)))
    return fail(Code::not_found, "'{}' has not been added; see 'detach hosts list'", host);
  context.on(host).link->ssh().disconnect();
  return print_line(printable("Removed " + host));
}

} // namespace

Result<> hosts(Context& context) {
  const auto action = context.arguments.operand(0).value_or("list");
  const auto host = context.arguments.operand(1);
  if (action == "install" && host)
    return install_on_host(context, *host);
  if (context.arguments.has("from") && action != "install")
    return fail(Code::invalid, "--from goes with 'detach hosts install HOST'");
  if (action == "list" && !host)
    return show(context);
  if (action == "add" && host)
    return add(context, *host);
  if (action == "remove" && host)
    return drop(context, *host);
  return fail(Code::invalid,
              "usage: detach hosts add HOST, hosts remove HOST, hosts install HOST, or hosts list");
}

} // namespace detach::cli::remote
