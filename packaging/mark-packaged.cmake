file(WRITE "${CPACK_TEMPORARY_DIRECTORY}/usr/share/detach/packaged"
     "This file tells 'detach repair' and 'detach uninstall' to leave the package's files to dpkg.\n")
