add_library(detach_vt STATIC
  emulator.cpp
  emulator_csi.cpp
  farewell.cpp
  history.cpp
  keys.cpp
  links.cpp
  modes.cpp
  palette.cpp
  parser.cpp
  queries.cpp
  row.cpp
  screen.cpp
  screen_print.cpp
  screen_resize.cpp
  screen_selective_erase.cpp
  snapshot.cpp
  status_reports.cpp
  style.cpp
  styled_writer.cpp
  terminal.cpp
  unicode.cpp
)
target_link_libraries(detach_vt PRIVATE fmt::fmt ${utf8proc_library} ${zstd_library})
# Every byte of output passes through these files, in calls from one to the next.
target_compile_options(detach_vt PRIVATE $<$<CONFIG:Release>:-O3>)
set_target_properties(detach_vt PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
