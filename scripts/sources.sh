# shellcheck shell=bash
# shellcheck disable=SC2154  # common.sh sets root.
# Fetching a library's source from Debian's mirror, as packaging/release/sources.txt pins it.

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

has_digest() {
  sha256sum --check --status <<<"$2  $1" 2>/dev/null
}

# download POOL_FILE SHA256 DESTINATION
download() {
  local mirror
  ! has_digest "$3" "$2" || return 0
  [[ -n $(debian_mirror) ]] || as_root apt-get update -qq >&2
  mirror=$(debian_mirror)
  [[ -n $mirror ]] || die "apt has no Debian mirror; put Debian's pool/main/$1 at $3"
  rm -f "$3"
  # apt's own downloader, for its proxies and credentials.
  quietly "$3.log" /usr/lib/apt/apt-helper download-file "${mirror}pool/main/$1" "$3"
  has_digest "$3" "$2" || die "$3 does not have the SHA-256 that sources.txt gives"
}

# pin_of NAME   prints its line of sources.txt
pin_of() {
  grep "^$1 " "$root/packaging/release/sources.txt"
}

# is_fetched WORK NAME
is_fetched() {
  [[ $(pin_of "$2") == *" $(cat "$1/sources/$2/.digest" 2>/dev/null)" ]]
}

# fetch_source WORK NAME   unpacks it in WORK/sources/NAME, and runs prepare_NAME there if that exists
fetch_source() {
  local file digest archive folder=$1/sources/$2
  ! is_fetched "$1" "$2" || return 0
  read -r _ file digest < <(pin_of "$2")
  echo "Fetching ${file##*/}" >&2
  archive=$1/downloads/${file##*/}
  mkdir -p "$1/downloads"
  download "$file" "$digest" "$archive"
  rm -rf "$folder"
  mkdir -p "$folder"
  # Without the files' own times, so that ninja sees a change of version.
  tar --extract --touch --no-same-owner --file "$archive" --directory "$folder" --strip-components=1 ||
    die "cannot unpack $archive"
  ! declare -F "prepare_$2" >/dev/null || (cd "$folder" && quietly "$1/prepare.log" "prepare_$2")
  echo "$digest" >"$folder/.digest"
}
