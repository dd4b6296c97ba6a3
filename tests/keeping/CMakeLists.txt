include(../support/suite.cmake)

add_suite(keeping BOTH_TRANSPORTS SOURCES parking_test.cpp restore_test.cpp storage_test.cpp
          LIBRARIES detach_providers)
add_suite(checkpoint SOURCES checkpoint_test.cpp crash_test.cpp
          LIBRARIES detach_providers PkgConfig::sqlite)
# crash_test.cpp stands between the product's code and these calls.
target_link_options(checkpoint_tests PRIVATE -Wl,--wrap=write,--wrap=fsync,--wrap=rename)

add_suite(real_keeping BOTH_TRANSPORTS SOURCES reboot_test.cpp ${in_lab})
