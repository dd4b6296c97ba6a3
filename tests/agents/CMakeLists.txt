include(../support/suite.cmake)

# Each run gets a fresh lab, which is left behind for whoever wants to see why a test failed.
add_suite(agents LABELS real-agents
          LAUNCHER sh -c [[rm -rf "$1" && exec "$0" "$@"]] ${PROJECT_SOURCE_DIR}/tests/lab/lab
                   ${CMAKE_CURRENT_BINARY_DIR}/lab/@TEST@)
