# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts use what is set here.
# What the scripts share: installing what is missing, and building. Progress goes to standard error,
# so that `scripts/run list --json | jq` works.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
node_prefix=$root/build/node
programs=(detach detachd detach-holder)

# shellcheck source=sources.sh
source "$root/scripts/sources.sh"

build_packages=(
  g++ cmake ninja-build ccache pkgconf libarchive-dev libcaf-dev libfmt-dev libncurses-dev
  libre2-dev libsimdjson-dev libsqlite3-dev libtomcrypt-dev libtomlplusplus-dev libutf8proc-dev
  libuv1-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
)

xterm_packages=(@xterm/headless@6.0.0 @xterm/addon-unicode-graphemes@0.4.0)

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# cannot_build REASON
cannot_build() {
  echo "$1" >&2
  echo "These scripts install what they need on Debian 12 and 13. On another system, install it" \
    "yourself, or take a release archive, which needs no compiler. See docs/install.md." >&2
  exit 1
}

# Prints the program by which a Debian package is recognised on another system. It prints nothing for
# a library, which CMake looks for, or for what the build and the tests can do without.
program_of() {
  case $1 in
  *-dev | ccache | fonts-* | polkitd | python3-*) ;;
  g++) echo "${CXX:-c++}" ;;
  ninja-build) echo ninja ;;
  pkgconf) echo pkg-config ;;
  dbus) echo dbus-daemon ;;
  iproute2) echo ip ;;
  man-db) echo man ;;
  netpbm) echo pnmtopng ;;
  nodejs) echo node ;;
  openssh-client) echo ssh ;;
  openssh-server) echo sshd ;;
  ripgrep) echo rg ;;
  systemd) echo busctl ;;
  util-linux) echo unshare ;;
  x11-apps) echo xwd ;;
  xvfb) echo Xvfb ;;
  *) echo "$1" ;;
  esac
}

require_programs() {
  local package program missing=()
  for package; do
    program=$(program_of "$package")
    [[ -z $program ]] || command -v "${program%% *}" >/dev/null || missing+=("$program")
  done
  ((${#missing[@]} == 0)) || cannot_build "Missing: ${missing[*]}"
}

install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    require_programs "$@"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages$( ((EUID == 0)) || echo ' through sudo'): ${missing[*]}" >&2
  {
    as_root apt-get update -qq &&
      as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } >&2 </dev/null || cannot_build "apt could not install: ${missing[*]}"
}

# install_node_packages NAME PACKAGE@VERSION...   into $node_prefix/NAME
install_node_packages() {
  local prefix=$node_prefix/$1
  shift
  [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]] || return 0
  command -v npm >/dev/null || install_packages nodejs npm
  echo "Installing from npm: $*" >&2
  mkdir -p "$prefix"
  npm install --prefix "$prefix" --no-audit --no-fund --loglevel=error "$@" >&2 </dev/null
  echo "$*" >"$prefix/installed"
}

# Prints the folder with the sources of fmt and simdjson (cmake/own_copies.cmake), or nothing if they
# cannot be had.
own_copies() {
  local name
  for name in fmt simdjson; do
    is_fetched "$root/build" "$name" && continue
    command -v apt-get >/dev/null && [[ -n $(debian_mirror) ]] || return 0
    if ! (fetch_source "$root/build" "$name"); then
      echo "Going on with the system's fmt and simdjson" >&2
      return
    fi
  done
  echo "$root/build/sources"
}

# configure FOLDER [CMAKE OPTION...]
# Files are compiled a dozen at a time, which is about three times as fast from cold.
configure() {
  local folder=$1 sources
  shift
  sources=DETACH_SOURCES:PATH=$(own_copies)
  if (($#)) || [[ ! -e $folder/build.ninja ]] || ! grep -qxF "$sources" "$folder/CMakeCache.txt"; then
    cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "-D$sources" \
      "$@" >/dev/null || cannot_build "CMake cannot prepare the build, for the reason above."
  fi
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  ninja -C "$folder" -j "$(nproc)" "$@" >&2 </dev/null
}

# Builds the programs of release 0.1.0 for the tests of upgrades, once and unoptimised.
build_release() {
  local commit=c30c58c
  local release=$root/build/release-$commit
  if [[ ! -e $release/built ]]; then
    if ! git -C "$root" cat-file -e "$commit^{commit}" 2>/dev/null; then
      echo "git has no commit $commit here, so the tests of upgrades will be skipped" >&2
      return
    fi
    echo "Building release 0.1.0 for the tests of upgrades" >&2
    install_packages libsystemd-dev nettle-dev
    mkdir -p "$release/source"
    git -C "$root" archive "$commit" | tar -x -C "$release/source"
    # That release links RE2's archive without the Abseil that it needs since Debian 13.
    cmake -S "$release/source" -B "$release" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
      -DCMAKE_BUILD_TYPE=Debug -Dre2_library="$(pkg-config --libs re2 | xargs)" >/dev/null
    build "$release" "${programs[@]}"
    touch "$release/built"
  fi
  export DETACH_RELEASED_BIN=$release/bin
}
