include(../support/suite.cmake)

add_suite(tmux SOURCES look_test.cpp server_test.cpp LIBRARIES detach_transports)
add_suite(real_tmux SOURCES agents_test.cpp LABELS real-agents
  LAUNCHER ${PROJECT_SOURCE_DIR}/tests/lab/lab ${CMAKE_CURRENT_BINARY_DIR}/lab-@TEST@)
