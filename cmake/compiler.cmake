set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
# Designated initialisers leave fields out on purpose. GCC 12's -Wrestrict misfires inside
# std::string (GCC bug 105329), and its -Wmaybe-uninitialized on an empty std::optional (80635).
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Wno-restrict
                    -Wno-maybe-uninitialized -ffunction-sections -fdata-sections -pthread)
if(APPLE)
  add_link_options(-Wl,-dead_strip)
else()
  add_link_options(-Wl,--as-needed -Wl,--gc-sections)
endif()
if(DETACH_WERROR)
  add_compile_options(-Werror)
endif()
if(DETACH_SANITIZE)
  # The check of vptrs needs a spare descriptor, and some tests leave a process none.
  add_compile_options(-fsanitize=${DETACH_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${DETACH_SANITIZE})
endif()
