glob_sources(sources .)
add_library(detach_power STATIC ${sources})
target_link_libraries(detach_power PUBLIC detach_core PRIVATE ${CMAKE_DL_LIBS})
