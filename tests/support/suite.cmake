include_guard(GLOBAL)

# add_suite(NAME [SOURCES FILE...] [LIBRARIES TARGET...] [DEPENDS TARGET...] [LABELS LABEL...]
#           [LAUNCHER WORD...])
#
# Builds NAME_tests from SOURCES (default: every *_test.cpp of the calling folder) with the harness,
# after the programs that it runs. Each X_test.cpp becomes the CTest test NAME.X, so that files run
# side by side. LAUNCHER goes before the command, with @TEST@ standing for that name.
function(add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES;DEPENDS;LABELS;LAUNCHER")
  if(NOT suite_SOURCES)
    file(GLOB suite_SOURCES CONFIGURE_DEPENDS *_test.cpp)
  endif()
  add_executable(${name}_tests ${suite_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${suite_LIBRARIES})
  add_dependencies(${name}_tests detach detachd detach-holder ${suite_DEPENDS})

  foreach(source IN LISTS suite_SOURCES)
    if(source MATCHES "([^/]+)_test\\.cpp$")
      set(test ${name}.${CMAKE_MATCH_1})
      string(REPLACE @TEST@ ${test} launcher "${suite_LAUNCHER}")
      add_test(NAME ${test} COMMAND ${launcher} $<TARGET_FILE:${name}_tests>
                                    --source-file=*/${CMAKE_MATCH_0})
      set_tests_properties(${test} PROPERTIES LABELS "${suite_LABELS}" TIMEOUT 600
                                              FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
    endif()
  endforeach()
endfunction()
