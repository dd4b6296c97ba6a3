# The parts that detach uses of each library in ../sources.txt, as static libraries for one target.
# SOURCES is the folder that they are unpacked in, and NCURSES is where ncurses was built.
cmake_minimum_required(VERSION 3.25)
project(detach_libraries LANGUAGES C CXX ASM)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-w -ffunction-sections -fdata-sections)
add_compile_definitions(NDEBUG)

# library(NAME FOLDER HEADERS PATTERN...)   HEADERS and the patterns are within SOURCES/FOLDER.
function(library name folder headers)
  list(TRANSFORM ARGN PREPEND ${SOURCES}/${folder}/)
  file(GLOB sources ${ARGN})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${SOURCES}/${folder}/${headers})
endfunction()

library(fmt fmt include src/format.cc)
library(xxhash xxhash . xxhash.c)
library(utf8proc utf8proc . utf8proc.c)
library(re2 re2 . re2/*.cc util/rune.cc util/strutil.cc)

library(tomcrypt tomcrypt src/headers src/hashes/sha2/sha256.c src/misc/base64/*.c
        src/misc/crypt/crypt_argchk.c)
target_compile_definitions(tomcrypt PRIVATE LTC_SOURCE LTC_NO_TEST)

library(simdjson simdjson include src/simdjson.cpp)
target_include_directories(simdjson PRIVATE ${SOURCES}/simdjson/src)
target_compile_definitions(simdjson PUBLIC SIMDJSON_THREADS_ENABLED=1)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # zig forbids 512-bit registers even to functions that ask for AVX-512, as the one does that
  # simdjson picks at run time where the processor has it. No other function is affected.
  target_compile_options(simdjson PRIVATE -mcpu=baseline+evex512)
endif()

library(sqlite sqlite include sqlite3.c)
target_compile_definitions(
  sqlite PRIVATE SQLITE_ENABLE_FTS5 SQLITE_ENABLE_MATH_FUNCTIONS SQLITE_OMIT_LOAD_EXTENSION
                 SQLITE_DEFAULT_MEMSTATUS=0 SQLITE_USE_URI SQLITE_MAX_VARIABLE_NUMBER=250000
                 SQLITE_ENABLE_LOCKING_STYLE=0 HAVE_USLEEP HAVE_LOCALTIME_R HAVE_GMTIME_R
                 $<$<PLATFORM_ID:Linux>:HAVE_FDATASYNC>)

library(zstd zstd lib lib/common/*.c lib/compress/*.c lib/decompress/*.c lib/decompress/*.S)
# detach compresses at the default level, which needs none of the slow strategies.
foreach(strategy GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
  target_compile_definitions(zstd PRIVATE ZSTD_EXCLUDE_${strategy}_BLOCK_COMPRESSOR)
endforeach()
target_compile_definitions(zstd PRIVATE ZSTD_TRACE=0)

# Plain tar only.
set(parts acl check_magic entry entry_sparse entry_xattr random read read_support_format_tar string
          string_sprintf util virtual write write_set_format write_set_format_gnutar)
list(TRANSFORM parts REPLACE .+ libarchive/archive_\\0.c)
library(archive libarchive libarchive ${parts})
target_compile_definitions(
  archive PRIVATE PLATFORM_CONFIG_H="${CMAKE_CURRENT_SOURCE_DIR}/archive_config.h")

library(caf caf libcaf_core)
file(GLOB_RECURSE sources ${SOURCES}/caf/libcaf_core/src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(get_mac_addresses|get_root_uuid|ripemd_160)\\.cpp$")
target_sources(caf PRIVATE ${sources} caf_host.cpp)
set(CAF_LOG_LEVEL QUIET)
configure_file(${SOURCES}/caf/cmake/build_config.hpp.in include/caf/detail/build_config.hpp)
target_include_directories(caf PUBLIC ${PROJECT_BINARY_DIR}/include)
set_target_properties(caf PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)

set(LIBUV_BUILD_SHARED OFF CACHE BOOL "")
add_subdirectory(${SOURCES}/libuv libuv EXCLUDE_FROM_ALL)
set_target_properties(uv_a PROPERTIES EXCLUDE_FROM_ALL OFF EXPORT_NAME uv)

add_library(json INTERFACE)
target_include_directories(json INTERFACE ${SOURCES}/json/include)
add_library(toml INTERFACE)
target_include_directories(toml INTERFACE ${SOURCES}/toml/include)

add_library(ncurses INTERFACE)
target_include_directories(ncurses INTERFACE ${NCURSES}/include)
target_link_libraries(ncurses INTERFACE ${NCURSES}/lib/libncursesw.a)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_library(old_glibc STATIC old_glibc.cpp)
endif()

export(TARGETS archive caf fmt json ncurses re2 simdjson sqlite tomcrypt toml utf8proc uv_a xxhash
               zstd
       NAMESPACE release:: FILE libraries.cmake)
