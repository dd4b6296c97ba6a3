# shellcheck shell=bash
# shellcheck disable=SC2154  # zig.sh sets work and a target's variables.
# Fetching the libraries of sources.txt, and building them for a target. Needs zig.sh.

recipes=$(dirname "${BASH_SOURCE[0]}")

# These run in a library's freshly unpacked folder, and make what is the same for every target.

prepare_unicode() {
  cmake -E tar xf UCD.zip CaseFolding.txt Scripts.txt UnicodeData.txt
}

# Debian's copy leaves out the generated tables.
prepare_re2() {
  sed -i -e 's|^_UNICODE_DIR = .*|_UNICODE_DIR = "../unicode"|' -e '/^from six/d' re2/unicode.py
  make REBUILD_TABLES=1 re2/perl_groups.cc re2/unicode_casefold.cc re2/unicode_groups.cc
}

prepare_sqlite() {
  ./configure --disable-tcl --disable-readline && make sqlite3.c &&
    mkdir include && cp sqlite3.h include/
}

# Debian's patch modern-c++ does the same.
prepare_caf() {
  sed -i 's|^#pragma once|&\n#include <cstdint>|' libcaf_core/caf/detail/{atom_val,ripemd_160}.hpp
}

fetch_sources() {
  local name
  while read -r name _; do
    fetch_source "$work" "$name"
  done < <(grep -v '^#' "$recipes/sources.txt")
}

# Only ncurses needs its own configure script, which generates much of its source.
build_ncurses() {
  local folder=$work/$1/ncurses tools=$work/$1/tools
  # Debian and Arch, Fedora, NixOS, and macOS with Homebrew or MacPorts.
  local terminfo=(/etc/terminfo /lib/terminfo /usr/share/terminfo /usr/lib/terminfo
    /usr/local/share/terminfo /run/current-system/sw/share/terminfo)
  local options=(--without-{ada,cxx,cxx-binding,debug,gpm,manpages,progs,tests,dlsym,pkg-config}
    --enable-widec --disable-db-install --disable-root-environ --enable-sigwinch
    --with-default-terminfo-dir=/usr/share/terminfo)
  if [[ $system == Darwin ]]; then
    terminfo=(/usr/share/terminfo {/opt/homebrew,/usr/local}/opt/ncurses/share/terminfo
      /opt/local/share/terminfo)
    # Where file names ignore case, terminfo's folders are named in hexadecimal: 78/xterm.
    options+=(--host="$processor-apple-darwin" --disable-mixed-case)
    # With the default type, it would need sys/ttydev.h, which zig lacks.
    options+=(--with-ospeed=unsigned)
  else
    options+=(--host="$processor-linux-gnu" --enable-mixed-case)
  fi
  options+=(--with-terminfo-dirs="$(IFS=: && echo "${terminfo[*]}")")

  local recipe
  recipe="${options[*]} $(cat "$work/sources/ncurses/.digest")"
  [[ $(cat "$folder/recipe" 2>/dev/null) != "$recipe" ]] || return 0
  echo "Building ncurses for $1" >&2
  rm -rf "$folder"
  mkdir -p "$folder"
  (
    cd "$folder" || exit
    # A name for this machine that is no target's, so that configure never runs what it builds.
    quietly configure.log "$work/sources/ncurses/configure" --build=x86_64-build-linux-gnu \
      --with-build-cc=gcc CC="$tools/cc" AR="$tools/ar" RANLIB="$tools/ranlib" CFLAGS=-w "${options[@]}"
    quietly make.log make -C include
    quietly make.log make -C ncurses -j "$(nproc)" libs
  )
  echo "$recipe" >"$folder/recipe"
}

# zig's runtime has plain versions of memcpy and its kin, which would take the place of glibc's much
# faster ones. This is that runtime without them.
build_runtime() {
  local folder=$work/$1/runtime
  [[ ! -e $folder/libruntime.a ]] || return 0
  mkdir -p "$folder"
  cp -r "$zig_prefix/lib/zig/compiler_rt" "$folder/"
  grep -vE 'compiler_rt/(mem[a-z]+|bcmp|ssp)\.zig' "$zig_prefix/lib/zig/compiler_rt.zig" \
    >"$folder/runtime.zig"
  "$zig_prefix/bin/zig" build-lib "$folder/runtime.zig" -target "$zig_target" -mcpu baseline \
    -O ReleaseFast -fPIC -fstrip -fno-builtin -ffunction-sections -fdata-sections -fno-compiler-rt \
    -fno-ubsan-rt -femit-bin="$folder/libruntime.a"
}

# build_libraries TARGET   makes $work/TARGET/libraries/libraries.cmake, which imports them all
build_libraries() {
  local folder=$work/$1/libraries
  build_ncurses "$1"
  [[ $system != Linux ]] || build_runtime "$1"
  quietly "$folder.log" cmake -S "$work/checkout/packaging/release/libraries" -B "$folder" -G Ninja \
    --toolchain "$work/$1/tools/toolchain.cmake" -DSOURCES="$work/sources" -DNCURSES="$work/$1/ncurses"
  build "$folder"
}
