# The system's libraries. All are looked for before anything fails, so that one message names them.
set(missing "")
macro(need found what)
  if(NOT ${found})
    list(APPEND missing "${what}")
  endif()
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  list(APPEND missing "GCC 12 or later (found ${CMAKE_CXX_COMPILER_VERSION})")
endif()

find_package(Threads REQUIRED)
set(packages nlohmann_json)
if(DETACH_SOURCES AND CMAKE_BUILD_TYPE STREQUAL Release)
  include(${CMAKE_CURRENT_LIST_DIR}/own_copies.cmake)
else()
  list(APPEND packages fmt simdjson)
endif()
foreach(name IN LISTS packages)
  find_package(${name} QUIET)
  need(${name}_FOUND ${name})
endforeach()
if(DETACH_TESTS)
  find_package(doctest QUIET)
  need(doctest_FOUND doctest)
endif()

find_package(PkgConfig REQUIRED)
set(targets archive sqlite uv xxhash)
set(modules libarchive sqlite3 libuv libxxhash)
foreach(target module IN ZIP_LISTS targets modules)
  pkg_check_modules(${target} QUIET IMPORTED_TARGET ${module})
  need(${target}_FOUND ${module})
  # Loading these, and the dozen that libarchive needs for formats that we never use, would slow
  # every `search` and `brief`. So they come from their archives, where the system has them.
  list(POP_FRONT ${target}_LIBRARIES name)
  find_library(${target}_archive NAMES lib${name}.a lib${name}_a.a HINTS ${${target}_LIBDIR})
  if(${target}_FOUND AND ${target}_archive)
    set_property(TARGET PkgConfig::${target} PROPERTY INTERFACE_LINK_LIBRARIES ${${target}_archive}
                                                      ${CMAKE_DL_LIBS})
    list(APPEND embedded_files ${${target}_archive})
  endif()
endforeach()

# Debian's CAF ships neither a CMake nor a pkg-config file. Release 0.18 changed its interface.
find_library(CAF_CORE caf_core)
find_file(CAF_CONFIG caf/config.hpp)
if(CAF_CORE AND CAF_CONFIG)
  file(STRINGS ${CAF_CONFIG} caf_version REGEX "^#define CAF_VERSION 17[0-9][0-9]$")
endif()
need(caf_version "CAF 0.17")
if(NOT caf_version) # Or the right release would not be found once it is installed.
  unset(CAF_CORE CACHE)
  unset(CAF_CONFIG CACHE)
endif()

# A shared library costs each command about 0.1 ms to load, and each holder 8 KiB or more of private
# pages. So those that these two use are linked from their archives, where the system has them.
macro(find_archive name)
  find_library(${name}_library NAMES lib${name}.a ${name})
  need(${name}_library lib${name})
  list(APPEND embedded_files ${${name}_library})
endmacro()
foreach(name tomcrypt re2 utf8proc zstd ncursesw tinfo)
  find_archive(${name})
  # libarchive loads copies of its own, which ours must not half replace.
  add_link_options(-Wl,--exclude-libs,lib${name}.a)
endforeach()

# Since 2023, RE2 needs Abseil's many archives. Each must come after the last one that uses it.
execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --static --libs-only-l re2
                OUTPUT_VARIABLE re2_flags ERROR_QUIET)
string(REGEX MATCHALL "absl_[a-z0-9_]+" abseil_parts "${re2_flags}")
list(REVERSE abseil_parts)
list(REMOVE_DUPLICATES abseil_parts)
list(REVERSE abseil_parts)
foreach(name IN LISTS abseil_parts)
  find_archive(${name})
  list(APPEND re2_library ${${name}_library})
endforeach()

# For the same reason, toml++ is used in its header-only form.
find_path(TOML_HEADERS toml++/toml.h)
need(TOML_HEADERS toml++)

if(missing)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "Missing: ${missing}")
endif()

# `embedded_files` has a file of each library whose code ends up in the programs, for the notices in
# the Debian package.
if(NOT own_licences)
  find_file(FMT_HEADER fmt/format.h)
  find_file(SIMDJSON_HEADER simdjson.h)
  list(APPEND embedded_files ${FMT_HEADER} ${SIMDJSON_HEADER})
endif()
find_file(JSON_HEADER nlohmann/json.hpp)
list(APPEND embedded_files ${CAF_CONFIG} ${JSON_HEADER} ${TOML_HEADERS}/toml++/toml.h)
