# shellcheck shell=bash
# shellcheck disable=SC2154  # zig.sh sets oldest_glibc and a target's variables.
# What a program may need of the machine that it runs on. Needs zig.sh.

check_linux_needs() {
  local others newest name symbols
  others=$(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' |
    sed -E '/^(lib(c|m|dl|pthread|rt|util)|ld-linux-[a-z0-9-]+)\.so\.[0-9]$/d')
  [[ -z $others ]] || die "$1 needs more than glibc: $others"

  symbols=$(readelf --wide --dyn-syms "$1")
  newest=$({ echo "$oldest_glibc" && grep -oP '@GLIBC_\K\w[\w.]*' <<<"$symbols"; } | sort -V | tail -n 1)
  [[ $newest == "$oldest_glibc" ]] || die "$1 needs glibc $newest, not $oldest_glibc"

  for name in memcpy memmove memset; do
    [[ $symbols == *" UND $name@GLIBC"* ]] || die "$1 does not use glibc's $name, and would be slow"
  done
}

check_darwin_needs() {
  local libraries
  libraries=$(llvm-objdump --macho --dylibs-used "$1" | awk 'NR > 1 { print $1 }')
  [[ $libraries == /usr/lib/libSystem.B.dylib ]] || die "$1 needs more than libSystem: $libraries"
  # Apple's own processors run no program that is unsigned.
  [[ $processor != aarch64 || $(llvm-objdump --macho --private-headers "$1") == *LC_CODE_SIGNATURE* ]] ||
    die "$1 is not signed"
}
