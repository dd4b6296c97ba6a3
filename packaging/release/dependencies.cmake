# Stands in for cmake/dependencies.cmake in a release archive, where every library is linked in.
# DETACH_RELEASE_LIBRARIES is the target's folder, in which libraries.sh has built them.
include(${DETACH_RELEASE_LIBRARIES}/libraries/libraries.cmake)
find_package(Threads REQUIRED)

add_library(fmt::fmt ALIAS release::fmt)
add_library(nlohmann_json::nlohmann_json ALIAS release::json)
add_library(simdjson::simdjson ALIAS release::simdjson)
foreach(name archive sqlite uv xxhash)
  add_library(PkgConfig::${name} ALIAS release::${name})
endforeach()
foreach(name re2 tomcrypt utf8proc zstd)
  set(${name}_library release::${name})
endforeach()
set(ncursesw_library release::ncurses)
set(CAF_CORE release::caf)
get_target_property(TOML_HEADERS release::toml INTERFACE_INCLUDE_DIRECTORIES)

# Clang does not know the names of GCC's warnings. The build folder's path stays out of the programs.
add_compile_options(-Wno-unknown-warning-option -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(-s)
set(CMAKE_STRIP true)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_link_options(-pie -rtlib=none)
  link_libraries(${DETACH_RELEASE_LIBRARIES}/libraries/libold_glibc.a
                 ${DETACH_RELEASE_LIBRARIES}/runtime/libruntime.a)
endif()
