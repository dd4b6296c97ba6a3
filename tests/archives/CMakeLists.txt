include(../support/suite.cmake)

# Sanitized programs are too large to pack and verify a dozen times.
if(DETACH_SANITIZE)
  return()
endif()

add_suite(archives)
add_test(NAME archives.pack COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack-releases ${PROJECT_BINARY_DIR})
set_tests_properties(archives.pack PROPERTIES FIXTURES_SETUP releases TIMEOUT 600)
set_tests_properties(archives.archive archives.script archives.npm archives.hosts
                     PROPERTIES FIXTURES_REQUIRED releases)

add_test(NAME archives.first-prompt COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/first-prompt ${PROJECT_BINARY_DIR})
set_tests_properties(archives.first-prompt PROPERTIES LABELS "real-agents;lengthy" TIMEOUT 1200)
