cmake_minimum_required(VERSION 3.25)
project(detach VERSION 0.2.0 LANGUAGES CXX)

option(DETACH_TESTS "Build the tests and benchmarks" OFF)
option(DETACH_WERROR "Treat warnings as errors" OFF)
option(DETACH_POSIX "On Linux, use the POSIX code that macOS uses (docs/platform.md)" OFF)
set(DETACH_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(DETACH_SOURCES "" CACHE PATH "A folder with the sources of fmt and simdjson, to link them in")

include(cmake/compiler.cmake)
if(DETACH_RELEASE_LIBRARIES) # Set by scripts/release.
  include(packaging/release/dependencies.cmake)
else()
  include(cmake/dependencies.cmake)
endif()
include(cmake/precompile.cmake)
include(cmake/sources.cmake)

# Each folder is a target, so the linker enforces who may use whom (docs/architecture.md).
set(folders core transports providers history power actors tui cli)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
precompile_headers(product_headers ${folders})
# This code runs once for each event and leaves its loops to libraries, so its size is its cost.
precompile_headers(small_headers)
target_compile_options(small_headers PRIVATE $<$<CONFIG:Release>:-Os>)
foreach(target detachd detach_actors detach_catalog detach_git detach_power detach_providers
               detach_tabs detach_transports)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM small_headers)
endforeach()
foreach(target detach detach-holder)
  target_link_options(${target} PRIVATE ${own_runtime})
endforeach()
include(cmake/install.cmake)

if(DETACH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
