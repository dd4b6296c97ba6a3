include(../support/suite.cmake)

add_suite(mac LIBRARIES detach_cli detach_power)
