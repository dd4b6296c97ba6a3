find_package(doctest REQUIRED)

add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DETACH_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            DETACH_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                            DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_subdirectory(vt)
