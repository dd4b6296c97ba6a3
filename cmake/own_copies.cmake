# fmt and simdjson from their sources in DETACH_SOURCES. Debian has them only as shared libraries,
# which need the shared libstdc++, and loading those is a third of a quick command's time.
function(own_copy name source licence)
  add_library(${name} STATIC ${DETACH_SOURCES}/${name}/src/${source})
  target_include_directories(${name} SYSTEM PUBLIC ${DETACH_SOURCES}/${name}/include)
  target_include_directories(${name} PRIVATE ${DETACH_SOURCES}/${name}/src)
  target_compile_options(${name} PRIVATE -w)
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 UNITY_BUILD OFF)
  add_library(${name}::${name} ALIAS ${name})
  set(own_licences ${own_licences} ${DETACH_SOURCES}/${name}/${licence} PARENT_SCOPE)
endfunction()

own_copy(fmt format.cc LICENSE.rst)
own_copy(simdjson simdjson.cpp LICENSE)

# For the programs that are started often. detachd gets the shared ones through CAF.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a OUTPUT_VARIABLE archive
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE ${archive})
  set(own_runtime -static-libstdc++ -static-libgcc)
  list(APPEND embedded_files ${archive})
endif()
