# shellcheck shell=bash
# shellcheck disable=SC2154  # zig.sh sets work and a target's variables.
# Fetching the libraries of sources.txt, and building them for a target. Needs zig.sh.

recipes=$(dirname "${BASH_SOURCE[0]}")

# quietly LOG COMMAND...   shows the command's output only if it fails
quietly() {
  "${@:2}" >"$1" 2>&1 </dev/null || {
    tail -n 30 "$1" >&2
    die "$2 failed; its output is in $1"
  }
}

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands it.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# download POOL_FILE SHA256 DESTINATION
download() {
  local mirror
  if [[ ! -e $3 ]]; then
    [[ -n $(debian_mirror) ]] || as_root apt-get update -qq >&2
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "apt has no Debian mirror; put Debian's pool/main/$1 at $3"
    # apt's own downloader, for its proxies and credentials.
    quietly "$work/download.log" /usr/lib/apt/apt-helper download-file "${mirror}pool/main/$1" "$3.part"
    mv "$3.part" "$3"
  fi
  sha256sum --check --status <<<"$2  $3" || die "$3 does not have the SHA-256 that sources.txt gives"
}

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
  local name file digest archive folder
  mkdir -p "$work/downloads"
  while read -r name file digest; do
    archive=$work/downloads/${file##*/} folder=$work/sources/$name
    [[ $(cat "$folder/.digest" 2>/dev/null) != "$digest" ]] || continue
    echo "Fetching ${file##*/}" >&2
    download "$file" "$digest" "$archive"
    rm -rf "$folder"
    mkdir -p "$folder"
    # Without the files' own times, so that ninja sees a change of version.
    tar --extract --touch --no-same-owner --file "$archive" --directory "$folder" --strip-components=1
    ! declare -F "prepare_$name" >/dev/null ||
      (cd "$folder" && quietly "$work/prepare.log" "prepare_$name")
    echo "$digest" >"$folder/.digest"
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
