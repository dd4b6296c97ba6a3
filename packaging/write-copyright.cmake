# Writes the Debian package's copyright file: our licence, then the notice of each library whose code
# is in the programs, as the package or the source that it was built from has it.

# As the continuation lines of a field, in which a lone dot stands for an empty line.
function(fold result text)
  string(STRIP "${text}" text)
  string(REGEX REPLACE "[ \t]+\n" "\n" text "${text}")
  string(REPLACE "\n" "\n " text " ${text}\n")
  string(REPLACE "\n \n" "\n .\n" text "${text}")
  string(REPLACE "\n \n" "\n .\n" text "${text}") # Matches overlap in a run of empty lines.
  string(STRIP "${text}" text)
  set(${result} " ${text}\n" PARENT_SCOPE)
endfunction()

set(packages "")
foreach(file IN LISTS CPACK_DETACH_EMBEDDED_FILES)
  execute_process(COMMAND dpkg-query --search ${file} OUTPUT_VARIABLE owner)
  if(NOT owner MATCHES "^([^:, ]+)")
    message(FATAL_ERROR "No Debian package owns ${file}, so its notice is unknown")
  endif()
  list(APPEND packages ${CMAKE_MATCH_1})
endforeach()
list(REMOVE_DUPLICATES packages)
list(SORT packages)

set(notices "")
foreach(package IN LISTS packages)
  file(READ /usr/share/doc/${package}/copyright notice)
  fold(notice "${notice}")
  string(APPEND notices "\nLicense: notice-of-${package}\n${notice}")
endforeach()
foreach(file IN LISTS CPACK_DETACH_OWN_LICENCES)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME library)
  file(READ ${file} notice)
  fold(notice "${notice}")
  string(APPEND notices "\nLicense: notice-of-${library}\n${notice}")
  list(APPEND packages ${library})
endforeach()

file(READ ${CMAKE_CURRENT_LIST_DIR}/../LICENSE licence)
string(REGEX MATCH "Copyright \\(c\\) ([^\n]+)\n(.*)" matched "${licence}")
set(holders "${CMAKE_MATCH_1}")
fold(terms "${CMAKE_MATCH_2}")
list(JOIN packages " and notice-of-" combined)

file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/detach/copyright"
"Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/
Upstream-Name: detach
License: Expat and notice-of-${combined}
Comment: The programs contain code of other libraries, from their archives or
 headers. Each notice-of-NAME below is the whole copyright file of the package
 or source that the code was taken from. It also covers that one's tests, tools
 and debian/ folder, of which the programs contain nothing.

Files: *
Copyright: ${holders}
License: Expat

License: Expat
${terms}${notices}")
