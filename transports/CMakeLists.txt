add_subdirectory(vt)

# What both sides share.
add_library(detach_holder_protocol STATIC holder_protocol.cpp)
target_link_libraries(detach_holder_protocol PUBLIC detach_core)

# The supervisor's side.
add_library(
  detach_transports STATIC
  transport.cpp
  pty/pty_transport.cpp
  tmux/control.cpp
  tmux/language.cpp
  tmux/look.cpp
  tmux/lost_socket.cpp
  tmux/server.cpp
  tmux/succession.cpp
  tmux/tmux_transport.cpp)
target_link_libraries(detach_transports PUBLIC detach_holder_protocol)

add_library(
  detach_holding STATIC
  pty/answer_order.cpp
  pty/borrowed_terminal.cpp
  pty/drawing_wait.cpp
  pty/handoff.cpp
  pty/holder.cpp
  pty/holder_finish.cpp
  pty/holder_requests.cpp
  pty/holder_restart.cpp
  pty/input_queue.cpp
  pty/keeper.cpp
  pty/line_follower.cpp
  pty/program.cpp
  pty/readers.cpp
  pty/runtime_files.cpp
  pty/session_processes.cpp
  pty/supervisor_link.cpp
  pty/typing_queue.cpp
  pty/typing_request.cpp
  pty/typist.cpp
  pty/viewers.cpp
  tmux/pane.cpp
  tmux/tmux_viewer.cpp)
target_link_libraries(detach_holding PUBLIC detach_holder_protocol detach_vt)

add_executable(detach-holder pty/holder_main.cpp)
target_link_libraries(detach-holder PRIVATE detach_holding)
