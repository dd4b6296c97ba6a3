find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Debian's CAF ships neither a CMake nor a pkg-config file.
find_library(CAF_CORE caf_core REQUIRED)

# A shared library costs each command about 0.1 ms to load, and each holder 8 KiB or more of private
# pages. So those that these two use are linked from their archives, where the system has them.
foreach(name tomcrypt re2 utf8proc zstd ncursesw tinfo)
  find_library(${name}_library NAMES lib${name}.a ${name} REQUIRED)
  # libarchive loads copies of its own, which ours must not half replace.
  add_link_options(-Wl,--exclude-libs,lib${name}.a)
endforeach()
# For the same reason, toml++ is used in its header-only form.
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
