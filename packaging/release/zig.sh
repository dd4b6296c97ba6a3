# shellcheck shell=bash
# The compiler of the release archives: conda-forge's zig, which is clang with the headers of glibc
# and macOS and its own libc++. Needs scripts/common.sh.

zig_version=0.15.2
oldest_glibc=2.31
oldest_macos=13.0
all_targets=(linux-x64 linux-arm64 darwin-arm64 darwin-x64)

# shellcheck disable=SC2154  # common.sh sets root.
work=$(realpath -m "${DETACH_RELEASE_BUILD:-$root/build-release}")
zig_prefix=$work/zig-$zig_version
export ZIG_GLOBAL_CACHE_DIR=$work/zig-cache ZIG_LOCAL_CACHE_DIR=$work/zig-cache

install_zig() {
  [[ ! -e $zig_prefix/LICENSE ]] || return 0
  command -v micromamba >/dev/null || die "zig $zig_version comes from conda-forge through" \
    "micromamba, which is not on PATH. Install micromamba as its manual says, and run this again."
  echo "Installing zig $zig_version from conda-forge" >&2
  rm -rf "$zig_prefix"
  micromamba create --quiet --yes --prefix "$zig_prefix" --override-channels \
    --channel conda-forge "zig=$zig_version" >&2 </dev/null
  # conda leaves a package's licence in its cache.
  local package
  package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$zig_prefix"/conda-meta/zig-*.json)
  cp "$package/info/licenses/zig-source/LICENSE" "$zig_prefix/LICENSE"
}

# describe_target TARGET   sets system, processor and zig_target
# shellcheck disable=SC2034  # The callers use them.
describe_target() {
  [[ " ${all_targets[*]} " == *" $1 "* ]] || die "no target '$1'; there are ${all_targets[*]}"
  case $1 in
  *-x64) processor=x86_64 ;;
  *-arm64) processor=aarch64 ;;
  esac
  case $1 in
  linux-*) system=Linux zig_target=$processor-linux-gnu.$oldest_glibc ;;
  darwin-*) system=Darwin zig_target=$processor-macos.$oldest_macos ;;
  esac
}

# Writes standard input to a file, which keeps its time if nothing changes.
update_file() {
  local text
  text=$(cat)
  [[ $(cat "$1" 2>/dev/null) == "$text" ]] || echo "$text" >"$1"
}

# write_toolchain TARGET   makes cc, c++, ar, ranlib and toolchain.cmake in $work/TARGET/tools
write_toolchain() {
  local tools=$work/$1/tools tool flags
  # ccache knows the compiler by the text of the scripts below, and need not run its preprocessor.
  export CCACHE_COMPILERCHECK=content CCACHE_COMPILERTYPE=clang CCACHE_DEPEND=1
  describe_target "$1"
  mkdir -p "$tools"
  for tool in cc c++ ar ranlib; do
    # Unless told otherwise, zig adds debugging information and checks for undefined behaviour.
    flags=
    [[ $tool != c* ]] ||
      flags="-target $zig_target -mcpu=baseline -O2 -g0 -fno-sanitize=undefined -fPIE -fvisibility=hidden"
    # Apple's systems require frame pointers.
    [[ $tool != c* || $system != Linux ]] || flags+=" -fomit-frame-pointer"
    update_file "$tools/$tool" <<END
#!/bin/sh
export ZIG_GLOBAL_CACHE_DIR="$ZIG_GLOBAL_CACHE_DIR" ZIG_LOCAL_CACHE_DIR="$ZIG_LOCAL_CACHE_DIR"
exec "$zig_prefix/bin/zig" $tool $flags "\$@"
END
    chmod +x "$tools/$tool"
  done
  update_file "$tools/toolchain.cmake" <<END
set(CMAKE_SYSTEM_NAME $system)
set(CMAKE_SYSTEM_PROCESSOR $processor)
set(CMAKE_C_COMPILER "$tools/cc")
set(CMAKE_CXX_COMPILER "$tools/c++")
set(CMAKE_AR "$tools/ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "$tools/ranlib" CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
END
}
