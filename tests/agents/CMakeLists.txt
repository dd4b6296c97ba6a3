include(../support/suite.cmake)

add_suite(agents BOTH_TRANSPORTS ${in_lab})
