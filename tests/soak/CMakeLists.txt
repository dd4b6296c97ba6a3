include(../support/suite.cmake)

add_library(soak_support STATIC footprint.cpp soak_sandbox.cpp)
target_link_libraries(soak_support PUBLIC test_support)

# The mount namespace is for a small disk to fill.
set(own_mounts unshare --map-root-user --mount)
add_suite(soak BOTH_TRANSPORTS SOURCES fleet.cpp storm_test.cpp LIBRARIES soak_support
          LAUNCHER ${own_mounts})

file(GLOB overlap_sources CONFIGURE_DEPENDS overlap/*.cpp)
add_suite(overlap BOTH_TRANSPORTS SOURCES ${overlap_sources} LIBRARIES soak_support LABELS lengthy
          LAUNCHER ${own_mounts})
