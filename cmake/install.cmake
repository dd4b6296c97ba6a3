# `cmake --install` and `cpack` (docs/install.md).

# The text of these becomes string literals, for `detach setup`, `hosts install` and the manual.
foreach(file install.sh systemd/detachd.service systemd/detach-restore.service man/detach.head
             man/detach.tail)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packaging/${file})
  file(READ packaging/${file} text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT generated/packaging/${name}.inc CONTENT "R\"text(@text@)text\"" @ONLY)
endforeach()

# The layout is fixed, since the programs find each other and their manifest by it.
install(TARGETS detach detachd detach-holder DESTINATION bin)
install(FILES packaging/man/detachd.1 DESTINATION share/man/man1)
install(FILES packaging/man/detachd.1 DESTINATION share/man/man1 RENAME detach-holder.1)
install(FILES packaging/completions/detach.bash DESTINATION share/bash-completion/completions
        RENAME detach)
install(FILES packaging/completions/detach.fish DESTINATION share/fish/vendor_completions.d)
install(DIRECTORY packaging/systemd/ DESTINATION lib/systemd/user)
install(FILES packaging/polkit/50-detach.rules DESTINATION share/detach)
install(DIRECTORY docs/ DESTINATION share/doc/detach FILES_MATCHING PATTERN *.md PATTERN */ EXCLUDE)
install(CODE "set(detach [[$<TARGET_FILE:detach>]])\nset(source [[${PROJECT_SOURCE_DIR}]])")
install(SCRIPT packaging/finish-install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The detach maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "close the terminal, keep the agent running")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs coding agents, or any other program, in sessions that outlive their
terminal, and brings conversations back after a crash or a reboot.")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/mark-packaged.cmake
                            ${PROJECT_SOURCE_DIR}/packaging/write-copyright.cmake)
set(CPACK_DETACH_EMBEDDED_FILES ${embedded_files})
set(CPACK_DETACH_OWN_LICENCES ${own_licences})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libsystemd0) # It is loaded at run time, if it is there.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, openssh-client, tmux (>= 3.3)")
include(CPack)
