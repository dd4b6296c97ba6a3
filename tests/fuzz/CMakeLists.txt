include(../support/suite.cmake)

add_library(fuzz_targets STATIC agent_records.cpp dialog.cpp git_output.cpp targets.cpp)
target_link_libraries(fuzz_targets PUBLIC detach_providers detach_vt)
add_suite(fuzz LIBRARIES fuzz_targets)

# Only Clang links it; scripts/fuzz builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
