#!/bin/sh
# Installs or updates detach for this user from a release's archives, without root.
#
#   sh install.sh [--prefix FOLDER] [URL | FOLDER]
#   curl -fsSL URL/install.sh | sh -s -- URL
#
# `detach hosts install` and the npm package also use its parts:
#   --target                         prints this machine's target
#   --check FOLDER                   fails if the unpacked archive needs a newer system
#   --fetch TARGET FOLDER SOURCE     puts that archive into FOLDER, verified, and prints its name
#   --sent FOLDER                    installs from a folder that will not last, and gives no advice
#
# It is all one block, so a copy that was cut short is a syntax error and does nothing.
{
set -eu

# scripts/pack fills this in if it is told where the release will be.
published=

# An address may hold a password.
die() {
  printf 'install.sh: %s\n' "$*" | sed 's|://[^/ ]*@|://|g' >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

# Such as "2.36" for glibc, "musl", or nothing if no tool tells.
c_library() {
  said=$(getconf GNU_LIBC_VERSION 2>/dev/null || ldd --version 2>&1 || true)
  case $said in
  *musl*) echo musl ;;
  *) printf '%s\n' "$said" | sed -n '1s/.* \(2\.[0-9][0-9]*\)[.0-9]*$/\1/p' ;;
  esac
}

this_target() {
  system=$(uname -s) processor=$(uname -m)
  case $system in
  Linux)
    [ "$(c_library)" != musl ] || die "this system has musl, and the archives need glibc"
    [ "$(getconf LONG_BIT 2>/dev/null || true)" != 32 ] || die "there is no archive for a 32-bit system"
    system=linux
    ;;
  Darwin)
    # Under Rosetta, uname names the processor that is emulated.
    [ "$(/usr/sbin/sysctl -n hw.optional.arm64 2>/dev/null || true)" != 1 ] || processor=arm64
    system=darwin
    ;;
  *) die "there is no archive for $system, only for Linux and macOS" ;;
  esac
  case $processor in
  x86_64 | amd64) echo "$system-x64" ;;
  aarch64 | arm64) echo "$system-arm64" ;;
  *) die "there is no archive for $processor, only for x86-64 and arm64" ;;
  esac
}

# check_system UNPACKED
check_system() {
  [ -f "$1/share/detach/least-glibc" ] || return 0
  needed=$(cat "$1/share/detach/least-glibc") present=$(c_library)
  [ -z "$present" ] || [ "${present#2.}" -ge "${needed#2.}" ] ||
    die "this system has glibc $present, and detach needs $needed or newer"
}

# as_source WORD   prints a URL without its last slash, or a folder's full path
as_source() {
  case $1 in
  http://* | https://*) printf '%s\n' "${1%/}" ;;
  file://*) as_source "${1#file://}" ;;
  *://*) die "$1 is neither an http or https address nor a folder" ;;
  /*) cd -P "$1" 2>/dev/null || die "$1 is not a folder; name the one that has the archives" && pwd ;;
  *) as_source "$(pwd)/$1" ;;
  esac
}

# download SOURCE NAME FOLDER
download() {
  case $1 in
  /*) [ -f "$1/$2" ] || die "$1/$2 is missing" && cat "$1/$2" >"$3/$2" ;;
  *)
    if has curl; then
      curl -fsSL --globoff --proto-redir "=https,${1%%:*}" --connect-timeout 30 --speed-time 60 \
        -o "$3/$2" "$1/$2"
    elif has wget; then
      wget -q -t 2 -O "$3/$2" "$1/$2"
    else
      die "downloading needs curl or wget; or copy the release here, and name its folder"
    fi
    ;;
  esac || die "cannot get $1/$2"
}

digest_of() {
  if has sha256sum; then
    sha256sum <"$1"
  else
    shasum -a 256 <"$1"
  fi | cut -c1-64
}

# fetch TARGET FOLDER SOURCE   sets $archive to the file's name
fetch() {
  has sha256sum || has shasum || die "verifying needs sha256sum or shasum"
  download "$3" SHA256SUMS "$2"
  listed=$(LC_ALL=C sed -n "s/^[^0-9a-f]*\([0-9a-f]\{64\}\) [ *]\(detach-[-+.0-9A-Za-z]*-$1\.tar\.gz\)[[:space:]]*\$/\1 \2/p" \
    "$2/SHA256SUMS")
  archive=${listed#* }
  case $archive in
  '') die "$3/SHA256SUMS lists no archive for $1" ;;
  *' '*) die "$3/SHA256SUMS lists several archives for $1; it must be of one release" ;;
  esac
  download "$3" "$archive" "$2"
  [ "$(digest_of "$2/$archive")" = "${listed%% *}" ] ||
    die "$3/$archive does not match its digest in SHA256SUMS, so nothing was installed"
}

clean_up() {
  rm -rf "$staged"
  rmdir "$root" 2>/dev/null || true
}

# install_from SOURCE
install_from() {
  target=$(this_target)
  mkdir -p "$prefix/lib/detach" || die "cannot write to $prefix; choose another --prefix"
  prefix=$(cd -P "$prefix" && pwd)
  root=$prefix/lib/detach
  # Not in /tmp, where programs may not run, and from where they could not be renamed into place.
  staged=$(mktemp -d "$root/staged.XXXXXX") || die "cannot write to $root; choose another --prefix"
  trap clean_up EXIT
  trap 'exit 1' HUP INT PIPE TERM
  fetch "$target" "$staged" "$1"
  # On a full disk, tar complains of every file.
  said=$(cd "$staged" && tar -xzof "$archive" 2>&1) ||
    die "cannot unpack $archive into $root: $(printf '%s\n' "$said" | sed -n 1,2p)"
  unpacked=$staged/${archive%.tar.gz}
  check_system "$unpacked"
  said=$("$unpacked/bin/detach" --version 2>&1) || die "the programs of $archive do not run here: $said"
  find "$unpacked" -type f -exec chmod a-w {} +
  "$unpacked/bin/detach" __install "$prefix"
}

# The folder that this script is in, if it is a release's; or else where the last update came from.
usual_source() {
  case $0 in
  install.sh | */install.sh) beside=$(dirname -- "$0") ;;
  *) beside= ;;
  esac
  for file in "$beside"/detach-*.tar.gz; do
    [ -z "$beside" ] || [ ! -f "$file" ] || { printf '%s\n' "$beside" && return; }
  done
  [ -z "$published" ] || { printf '%s\n' "$published" && return; }
  cat "$prefix/lib/detach/origin" 2>/dev/null ||
    die "no address: name the URL or the folder that has the archives, as in 'sh -s -- URL' after a pipe"
}

advise() {
  found=$(command -v detach || true)
  # shellcheck disable=SC3013  # Every sh has -ef.
  if [ -z "$found" ]; then
    printf '%s\n' "$prefix/bin is not in your PATH. Add this to your shell's profile:" \
      "  export PATH=\"$(printf '%s' "$prefix" | sed 's/["$`\\]/\\&/g')/bin:\$PATH\""
  elif [ ! "$found" -ef "$prefix/bin/detach" ]; then
    printf '%s\n' "$found comes first in your PATH; put $prefix/bin before it."
  fi
  echo "'detach setup' offers the optional parts, and 'detach restart --all' updates live sessions."
}

main() {
  unset CDPATH TAR_OPTIONS
  usage='usage: install.sh [--prefix FOLDER] [URL | FOLDER]'
  prefix=${HOME:+$HOME/.local} source=
  case $0 in
  */lib/detach/*/share/detach/install.sh) prefix=${0%/lib/detach/*} ;;
  esac
  case ${1-}:$# in
  --target:1) this_target; return ;;
  --check:2) check_system "$2"; return ;;
  --fetch:4) source=$(as_source "$4"); fetch "$2" "$3" "$source"; echo "$archive"; return ;;
  --sent:2) install_from "$2"; return ;;
  esac
  while [ $# -gt 0 ]; do
    case $1 in
    --prefix) [ $# -gt 1 ] || die "--prefix needs a folder"; prefix=$2; shift ;;
    --prefix=*) prefix=${1#*=} ;;
    -h | --help) echo "$usage"; return ;;
    -*) die "$usage" ;;
    *) [ -z "$source" ] || die "$usage"; source=$1 ;;
    esac
    shift
  done
  case $prefix in
  '') die "there is no folder to install in; set HOME, or give --prefix" ;;
  /*) ;;
  # No shell expands the ~ of --prefix=~/FOLDER.
  [~] | [~]/*) prefix=${HOME:?}${prefix#?} ;;
  *) prefix=$(pwd)/$prefix ;;
  esac
  [ -n "$source" ] || source=$(usual_source)
  source=$(as_source "$source")
  install_from "$source"
  # For the next update, and for other hosts.
  (umask 077 && printf '%s\n' "$source" >"$staged/origin") && mv -f "$staged/origin" "$root/origin"
  advise
}

# Piped into sh, standard input is the script.
main "$@" </dev/null
}
