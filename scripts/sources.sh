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

# download POOL_FILE SHA256 DESTINATION
download() {
  local mirror
  if [[ ! -e $3 ]]; then
    [[ -n $(debian_mirror) ]] || as_root apt-get update -qq >&2
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "apt has no Debian mirror; put Debian's pool/main/$1 at $3"
    # apt's own downloader, for its proxies and credentials.
    quietly "$3.log" /usr/lib/apt/apt-helper download-file "${mirror}pool/main/$1" "$3.part"
    mv "$3.part" "$3"
  fi
  sha256sum --check --status <<<"$2  $3" || die "$3 does not have the SHA-256 that sources.txt gives"
}

# fetch_source WORK NAME   unpacks it in WORK/sources/NAME, and runs prepare_NAME there if that exists
fetch_source() {
  local file digest archive folder=$1/sources/$2
  read -r _ file digest < <(grep "^$2 " "$root/packaging/release/sources.txt")
  [[ $(cat "$folder/.digest" 2>/dev/null) != "$digest" ]] || return 0
  echo "Fetching ${file##*/}" >&2
  archive=$1/downloads/${file##*/}
  rm -rf "$folder"
  mkdir -p "$1/downloads" "$folder"
  download "$file" "$digest" "$archive"
  # Without the files' own times, so that ninja sees a change of version.
  tar --extract --touch --no-same-owner --file "$archive" --directory "$folder" --strip-components=1 ||
    die "cannot unpack $archive"
  ! declare -F "prepare_$2" >/dev/null || (cd "$folder" && quietly "$1/prepare.log" "prepare_$2")
  echo "$digest" >"$folder/.digest"
}
