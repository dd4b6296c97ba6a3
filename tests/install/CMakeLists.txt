include(../support/suite.cmake)

add_suite(install LIBRARIES detach_cli)

foreach(way package clone)
  add_test(NAME install.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without-checkout ${way} ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${way} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200)
endforeach()
# It builds the programs again, which is cheap only with a warm ccache.
set_tests_properties(install.clone PROPERTIES LABELS real-agents)

add_test(NAME install.other_system COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/other-system)

add_test(NAME install.booted COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/booted-root ${PROJECT_BINARY_DIR})
set_tests_properties(install.booted PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 2400 LABELS lengthy)
