include_guard(GLOBAL)

# add_suite(NAME [BOTH_TRANSPORTS] [SOURCES FILE...] [LIBRARIES TARGET...] [DEPENDS TARGET...] [LABELS LABEL...]
#           [LAUNCHER WORD...])
#
# Builds NAME_tests from SOURCES (default: every *_test.cpp of the calling folder) with the harness,
# after the programs that it runs. Each X_test.cpp becomes the CTest test NAME.X, so that files run
# side by side, and with BOTH_TRANSPORTS also NAME.X.tmux.
# LAUNCHER goes before the command, with @TEST@ standing for that name.
function(add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "BOTH_TRANSPORTS" "" "SOURCES;LIBRARIES;DEPENDS;LABELS;LAUNCHER")
  if(NOT suite_SOURCES)
    file(GLOB suite_SOURCES CONFIGURE_DEPENDS *_test.cpp)
  endif()
  add_executable(${name}_tests ${suite_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${suite_LIBRARIES})
  add_dependencies(${name}_tests detach detachd detach-holder ${suite_DEPENDS})

  foreach(source IN LISTS suite_SOURCES)
    if(source MATCHES "([^/]+)_test\\.cpp$")
      add_file_test(${name}.${CMAKE_MATCH_1} ${CMAKE_MATCH_0} pty)
      if(suite_BOTH_TRANSPORTS)
        add_file_test(${name}.${CMAKE_MATCH_1}.tmux ${CMAKE_MATCH_0} tmux)
      endif()
    endif()
  endforeach()
endfunction()

function(add_file_test test file transport)
  string(REPLACE @TEST@ ${test} launcher "${suite_LAUNCHER}")
  add_test(NAME ${test} COMMAND ${launcher} env DETACH_TEST_TRANSPORT=${transport}
                                $<TARGET_FILE:${name}_tests> --source-file=*/${file})
  set_tests_properties(${test} PROPERTIES LABELS "${suite_LABELS};${transport}" TIMEOUT 600
                                          FAIL_REGULAR_EXPRESSION "test cases: +0 \\|")
endfunction()
