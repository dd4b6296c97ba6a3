# shellcheck shell=bash
# detach itself knows the candidates. Where it has none, bash completes file names.
_detach() {
  mapfile -t COMPREPLY < <(
    "${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null | cut -f1
  )
}
complete -o default -F _detach detach
