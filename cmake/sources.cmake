# glob_sources(VARIABLE FOLDER) gives the sources in and below FOLDER, without the programs' main.cpp
# and without the folders of other systems. Linux has its extensions/; any other system, and Linux
# with DETACH_POSIX, has the fallback/ folders in their place.
function(glob_sources variable folder)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
  set(unused linux darwin extensions fallback)
  string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
  if(system STREQUAL linux AND NOT DETACH_POSIX)
    list(REMOVE_ITEM unused ${system} extensions)
  else()
    list(REMOVE_ITEM unused ${system} fallback)
  endif()
  list(JOIN unused "|" unused)
  list(FILTER found EXCLUDE REGEX "(^|/)(main\\.cpp$|(${unused})/)")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
