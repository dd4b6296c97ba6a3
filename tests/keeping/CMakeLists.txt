include(../support/suite.cmake)

add_suite(keeping
  SOURCES checkpoint_test.cpp crash_test.cpp parking_test.cpp restore_test.cpp storage_test.cpp
  LIBRARIES detach_providers PkgConfig::sqlite)
# crash_test.cpp stands between the product's code and these calls.
target_link_options(keeping_tests PRIVATE -Wl,--wrap=write,--wrap=fsync,--wrap=rename)

add_suite(real_keeping SOURCES reboot_test.cpp LABELS real-agents
  LAUNCHER ${PROJECT_SOURCE_DIR}/tests/lab/lab ${CMAKE_CURRENT_BINARY_DIR}/lab-@TEST@)
