# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts use what is set here.
# What the scripts share: installing what is missing, and building. Progress goes to standard error,
# so that `scripts/run list --json | jq` works.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
node_prefix=$root/build/node

build_packages=(
  g++ cmake ninja-build ccache pkgconf libarchive-dev libcaf-dev libfmt-dev libncurses-dev
  libre2-dev libsimdjson-dev libsqlite3-dev libtomcrypt-dev libtomlplusplus-dev libutf8proc-dev
  libuv1-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
)

xterm_packages=(@xterm/headless@6.0.0 @xterm/addon-unicode-graphemes@0.4.0)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages$( ((EUID == 0)) || echo ' through sudo'): ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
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

# configure FOLDER [CMAKE OPTION...]
# Files are compiled a dozen at a time, which is about three times as fast from cold.
configure() {
  local folder=$1
  shift
  if (($#)) || [[ ! -e $folder/build.ninja ]]; then
    cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
      "$@" >/dev/null
  fi
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  ninja -C "$folder" -j "$(nproc)" "$@" >&2 </dev/null
}
