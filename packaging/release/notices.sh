# shellcheck shell=bash
# shellcheck disable=SC2154  # zig.sh sets work and zig_prefix.
# The licence notices of all that an archive's programs contain, from the sources. Needs zig.sh.

# The comments before a source's first directive, for a file whose authors are not the library's.
heading() { sed '/^#/,$d' "$1"; }

# write_notices FOLDER
write_notices() (
  local to=$1 name
  rm -rf "$to"
  mkdir -p "$to"

  cd "$work/sources" || exit
  cat caf/LICENSE >"$to/caf.txt"
  cat fmt/LICENSE.rst >"$to/fmt.txt"
  { cat json/LICENSE.MIT && grep -rh SPDX-FileCopyrightText json/include | sort -u; } >"$to/json.txt"
  { cat libarchive/COPYING && grep -hi '^ \* Copyright' libarchive/libarchive/*.c | sort -u; } \
    >"$to/libarchive.txt"
  cat libuv/LICENSE libuv/LICENSE-extra >"$to/libuv.txt"
  cat ncurses/COPYING >"$to/ncurses.txt"
  { cat re2/LICENSE && heading re2/util/rune.cc; } >"$to/re2.txt"
  cat simdjson/LICENSE >"$to/simdjson.txt"
  heading sqlite/sqlite3.h >"$to/sqlite.txt"
  for name in tomcrypt toml xxhash zstd; do cat "$name/LICENSE" >"$to/$name.txt"; done
  cat utf8proc/LICENSE.md >"$to/utf8proc.txt"
  sed -n '/^## Unicode data license/,$p' utf8proc/LICENSE.md >"$to/unicode.txt"

  cd "$zig_prefix" || exit
  cat lib/zig/libcxx/LICENSE.TXT >"$to/libc++.txt"
  cat lib/zig/libcxxabi/LICENSE.TXT >"$to/libc++abi.txt"
  cat lib/zig/libunwind/LICENSE.TXT >"$to/libunwind.txt"
  cat LICENSE >"$to/zig-compiler-rt.txt"

  for name in "$work"/sources/*; do
    [[ -s $to/${name##*/}.txt ]] || die "notices.sh has no notice for ${name##*/}"
  done
)
