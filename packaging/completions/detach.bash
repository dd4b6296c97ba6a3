# shellcheck shell=bash
# detach itself knows the candidates. Where it has none, bash completes file names.
_detach() {
  # macOS's bash 3.2 has no mapfile.
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done < <(
    "${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null | cut -f1
  )
}
complete -o default -F _detach detach
