include(../support/suite.cmake)

add_suite(tui LIBRARIES detach_tui_model)
