#include "power/linux/libsystemd.hpp"

#include <mutex>
#include <optional>

#include <dlfcn.h>

namespace detach::power {
namespace {

Result<Libsystemd> open_libsystemd() {
  void* const handle = dlopen("libsystemd.so.0", RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr)
    return fail(Code::not_found, "{}", dlerror());
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr)
      missing = name;
  };
  Libsystemd library{};
  find(library.bus_open_system, "sd_bus_open_system");
  find(library.bus_open_user, "sd_bus_open_user");
  find(library.bus_close_unref, "sd_bus_close_unref");
  find(library.bus_set_method_call_timeout, "sd_bus_set_method_call_timeout");
  find(library.bus_is_ready, "sd_bus_is_ready");
  find(library.bus_get_fd, "sd_bus_get_fd");
  find(library.bus_get_events, "sd_bus_get_events");
  find(library.bus_process, "sd_bus_process");
  find(library.bus_add_match, "sd_bus_add_match");
  find(library.bus_call_method, "sd_bus_call_method");
  find(library.bus_error_free, "sd_bus_error_free");
  find(library.bus_message_unref, "sd_bus_message_unref");
  find(library.bus_message_is_signal, "sd_bus_message_is_signal");
  find(library.bus_message_get_destination, "sd_bus_message_get_destination");
  find(library.bus_message_enter_container, "sd_bus_message_enter_container");
  find(library.bus_message_read, "sd_bus_message_read");
  find(library.pid_get_session, "sd_pid_get_session");
  find(library.pid_get_user_unit, "sd_pid_get_user_unit");
  if (missing == nullptr)
    return library;
  dlclose(handle);
  return fail(Code::not_found, "libsystemd.so.0 is older than release 240: it lacks {}", missing);
}

} // namespace

Result<const Libsystemd*> Libsystemd::load() {
  static std::mutex mutex;
  static std::optional<Libsystemd> loaded;
  const std::scoped_lock lock{mutex};
  if (!loaded)
    loaded = TRY(open_libsystemd());
  return &*loaded;
}

} // namespace detach::power
