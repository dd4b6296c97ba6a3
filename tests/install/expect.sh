# shellcheck shell=bash
# expect WHAT ACTUAL PATTERN
expect() {
  # shellcheck disable=SC2053  # It is a pattern.
  [[ $2 == $3 ]] || { echo "$1: got '$2', wanted '$3'" >&2 && exit 1; }
}
