# What is shown and what a key does. It links no ncurses, so that it cannot come to need it.
file(GLOB sources CONFIGURE_DEPENDS draw/*.cpp model/*.cpp pages/*.cpp)
add_library(detach_tui_model STATIC ${sources})
target_link_libraries(detach_tui_model PUBLIC detach_core PRIVATE PkgConfig::utf8proc)

# Loading these two would add 15% to the start of every command, so the archives come first.
find_library(NCURSESW NAMES libncursesw.a ncursesw REQUIRED)
find_library(TINFO NAMES libtinfo.a tinfo REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp shell/*.cpp)
add_library(detach_tui STATIC ${sources})
target_compile_definitions(detach_tui PRIVATE NCURSES_NOMACROS NCURSES_WIDECHAR)
target_link_libraries(detach_tui PUBLIC detach_tui_model PRIVATE ${NCURSESW} ${TINFO})
