# The built-in rules become a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS screen_rules.toml)
file(READ screen_rules.toml rules)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/providers/screen_rules.toml.inc
     CONTENT "R\"toml(@rules@)toml\"" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(detach_providers STATIC ${sources})
target_link_libraries(
  detach_providers
  PUBLIC detach_core
  PRIVATE PkgConfig::archive PkgConfig::sqlite PkgConfig::xxhash)
