include(../support/suite.cmake)

# The mount namespace is for a small disk to fill.
add_suite(soak BOTH_TRANSPORTS SOURCES fleet.cpp storm_test.cpp
          LAUNCHER unshare --map-root-user --mount)
