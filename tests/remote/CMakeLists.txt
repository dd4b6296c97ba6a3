include(../support/suite.cmake)
add_suite(remote BOTH_TRANSPORTS LIBRARIES detach_cli)
