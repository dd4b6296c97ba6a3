# The last step of an installation: what depends on the prefix or on the built program, and then
# the digests that `detach doctor` checks.
set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
get_filename_component(prefix "${prefix}" ABSOLUTE)

# Debian's zsh looks in one folder under /usr, and in another everywhere else.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr OR prefix MATCHES "/_CPack_Packages/")
  set(zsh_folder vendor-completions)
endif()
file(INSTALL "${source}/packaging/completions/_detach"
     DESTINATION "${CMAKE_INSTALL_PREFIX}/share/zsh/${zsh_folder}")

function(generated file)
  file(CHMOD "${prefix}/${file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/${file}")
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()

# The programs of a cross build cannot run here, so scripts/pack names one that can.
if(NOT "$ENV{DETACH_NATIVE}" STREQUAL "")
  set(detach "$ENV{DETACH_NATIVE}")
endif()
macro(write_manual page)
  execute_process(COMMAND "${detach}" __manual ${ARGN} COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_FILE "${prefix}/share/man/man1/${page}")
  generated(share/man/man1/${page})
endmacro()
write_manual(detach.1)
write_manual(detach-dch.1 dch)

set(digests "")
list(SORT CMAKE_INSTALL_MANIFEST_FILES)
foreach(file IN LISTS CMAKE_INSTALL_MANIFEST_FILES)
  get_filename_component(file "$ENV{DESTDIR}${file}" ABSOLUTE)
  file(SHA256 "${file}" digest)
  file(RELATIVE_PATH file "${prefix}" "${file}")
  string(APPEND digests "${digest}  ${file}\n")
endforeach()
file(WRITE "${prefix}/share/detach/SHA256SUMS" "${digests}")
generated(share/detach/SHA256SUMS)
