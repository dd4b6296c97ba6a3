include(../support/suite.cmake)

add_suite(tmux SOURCES look_test.cpp server_test.cpp LIBRARIES detach_transports)
add_suite(real_tmux SOURCES agents_test.cpp ${in_lab})
