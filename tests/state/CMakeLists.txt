include(../support/suite.cmake)
add_suite(state BOTH_TRANSPORTS)
