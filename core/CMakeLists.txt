configure_file(base/version.hpp.in ${PROJECT_BINARY_DIR}/generated/core/base/version.hpp)

# add_core_part(FOLDER USED...) makes the target detach_FOLDER, which may use only those parts.
function(add_core_part folder)
  glob_sources(sources ${folder})
  add_library(detach_${folder} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND detach_)
  target_link_libraries(detach_${folder} PUBLIC ${ARGN})
  # A program gets only those libraries whose code it calls, which the linker can tell only while
  # each file is an object of its own. A release archive has no shared ones.
  if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT DETACH_RELEASE_LIBRARIES)
    set_target_properties(detach_${folder} PROPERTIES UNITY_BUILD OFF)
  endif()
endfunction()

add_core_part(base)
add_core_part(platform base)
add_core_part(session platform)
add_core_part(store session)
add_core_part(protocol store)
add_core_part(git session)
add_core_part(tabs session)

# tomcrypt.h defines macros with common names.
set_source_files_properties(base/encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(detach_base PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_include_directories(detach_base SYSTEM PRIVATE ${TOML_HEADERS})
target_link_libraries(
  detach_base
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ${tomcrypt_library} ${re2_library}
          ${utf8proc_library})

if(APPLE)
  target_compile_definitions(detach_platform PRIVATE _DARWIN_UNLIMITED_SELECT)
endif()

target_link_libraries(detach_store PRIVATE ${zstd_library})

add_library(detach_core INTERFACE)
target_link_libraries(detach_core INTERFACE detach_protocol detach_git detach_tabs)
