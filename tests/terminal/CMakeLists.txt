include(../support/suite.cmake)

add_suite(terminal LIBRARIES detach_holding)
