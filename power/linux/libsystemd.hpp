// The functions of sd-bus and sd-login that detach calls. libsystemd is loaded at run time, so the
// programs also start on a system without it, and build without its headers. The declarations
// follow sd-bus(3) and sd-login(3), whose ABI systemd keeps stable.
#pragma once

#include "core/base/result.hpp"

#include <cstdint>

#include <sys/types.h>

namespace detach::power {

/// Each function is the library's own, less the prefix `sd_`.
struct Libsystemd {
  struct Bus;
  struct Message;
  struct Error {
    const char* name;
    const char* message;
    int is_allocated;
  };

  int (*bus_open_system)(Bus**);
  int (*bus_open_user)(Bus**);
  Bus* (*bus_close_unref)(Bus*);
  int (*bus_set_method_call_timeout)(Bus*, std::uint64_t microseconds);
  int (*bus_is_ready)(Bus*);
  int (*bus_get_fd)(Bus*);
  int (*bus_get_events)(Bus*);
  int (*bus_process)(Bus*, Message**);
  int (*bus_add_match)(Bus*, void* slot, const char* rule, void* callback, void* data);
  int (*bus_call_method)(Bus*, const char* service, const char* path, const char* interface,
                         const char* member, Error*, Message** reply, const char* types, ...);
  void (*bus_error_free)(Error*);
  Message* (*bus_message_unref)(Message*);
  int (*bus_message_is_signal)(Message*, const char* interface, const char* member);
  const char* (*bus_message_get_destination)(Message*);
  int (*bus_message_enter_container)(Message*, char kind, const char* contents);
  int (*bus_message_read)(Message*, const char* types, ...);
  int (*pid_get_session)(pid_t, char**);
  int (*pid_get_user_unit)(pid_t, char**);

  /// The library stays loaded. A failure is not remembered, since it may be a passing lack of
  /// descriptors, and the user may install the library at any time.
  static Result<const Libsystemd*> load();
};

} // namespace detach::power
