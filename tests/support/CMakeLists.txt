add_library(test_support STATIC job.cpp sandbox.cpp terminal.cpp values.cpp)
target_link_libraries(test_support PUBLIC detach_core detach_vt test_main Threads::Threads)
