configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/core/version.hpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(detach_core STATIC ${sources})
target_include_directories(detach_core PUBLIC ${PROJECT_BINARY_DIR}/generated)
# A program gets only those libraries whose code it calls, which the linker can tell only while each
# file is an object of its own.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set_target_properties(detach_core PROPERTIES UNITY_BUILD OFF)
endif()
target_link_libraries(
  detach_core
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ${nettle_library} ${re2_library}
          ${utf8proc_library})
target_include_directories(detach_core SYSTEM PRIVATE ${TOML_HEADERS})
