include(../support/suite.cmake)

add_suite(platform LIBRARIES detach_actors detach_cli)
