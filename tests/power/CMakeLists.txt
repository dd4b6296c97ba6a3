include(../support/suite.cmake)

add_suite(power SOURCES policy_test.cpp governor_test.cpp machine.cpp LIBRARIES detach_actors)
add_suite(systemd SOURCES real_test.cpp machine.cpp
          LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/own-machine)
set_tests_properties(systemd.real PROPERTIES SKIP_RETURN_CODE 77)
