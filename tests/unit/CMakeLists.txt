include(../support/suite.cmake)

add_suite(unit LIBRARIES detach_actors detach_cli)
