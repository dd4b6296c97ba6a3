configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/core/version.hpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(detach_core STATIC ${sources})
target_include_directories(detach_core PUBLIC ${PROJECT_BINARY_DIR}/generated)
# A program loads only those of these libraries whose code it calls (--as-needed), which the linker
# can tell only while each file is an object of its own.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  set_target_properties(detach_core PROPERTIES UNITY_BUILD OFF)
endif()
target_link_libraries(
  detach_core
  PUBLIC fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson tomlplusplus::tomlplusplus
          PkgConfig::nettle PkgConfig::re2 PkgConfig::utf8proc)
