include(../support/suite.cmake)

add_suite(actor LIBRARIES detach_actors)
