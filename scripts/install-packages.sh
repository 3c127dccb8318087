#!/usr/bin/env bash
# Installs what Backstop needs and does not find. It never removes a package or
# adds a package source: where APT cannot help, it lists what to install.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

usage() {
  cat <<'END'
usage: install-packages.sh [build] [test] [benchmarks] [projects] [kernel]

  build       to build and use Backstop (always included)
  test        to run the linters and the tests
  benchmarks  to run the benchmarks
  projects    to run other projects' test suites
  kernel      to build Linux, and to boot it under QEMU
END
}

build_packages=(clang-22 lld-22 llvm-22-dev libclang-22-dev libclang-rt-22-dev
  cmake ninja-build)
test_packages=(llvm-22-tools clang-format-22 clang-tidy-22 clang-tools-22
  shellcheck python3-venv gdb strace make meson ccache autoconf automake libtool
  python3-greenlet
  libboost-context-dev libbenchmark-dev libre2-dev git perl libevent-dev libsasl2-2
  dpkg-dev file groff-base distcc csmith libcsmith-dev iproute2
  libunwind8 mold qemu-user valgrind)
benchmarks_packages=(python3 make autoconf dpkg-dev tcl libbenchmark-dev
  libboost-thread-dev libevent-dev libxerces-c-dev unicode-data zlib1g-dev
  git jq perl)
projects_packages=(python3 make perl tcl procps iproute2 pkg-config libevent-dev
  libbz2-dev libffi-dev liblzma-dev libsqlite3-dev libssl-dev zlib1g-dev
  libapr1-dev libaprutil1-dev libpcre2-dev libgmock-dev)
kernel_packages=(llvm-22 python3 make patch perl flex bison bc libelf-dev cpio ovmf
  xz-utils e2fsprogs busybox-static qemu-system-x86)

# LLVM's unwinder, under the names that it has in different releases. Only the
# library is wanted: libunwind-22-dev would evict libunwind-dev, and change what
# -lunwind means for every other project on the machine.
unwinder_packages=(llvm-libunwind1 libunwind-22 libunwind-19)

# The tests stand in for other systems through this variable.
os_release=${BACKSTOP_OS_RELEASE:-/etc/os-release}

is_debian_like() {
  grep -Eqs '^ID(_LIKE)?=.*\b(debian|ubuntu)\b' "$os_release"
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

is_available() {
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

list_packages() {
  printf '  %s\n' "$@" >&2
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "$@")
  if [[ $(id -u) == 0 ]]; then
    "${command[@]}"
  else
    sudo "${command[@]}"
  fi
}

apt_install() {
  apt_get install -y --no-install-recommends --no-remove "$@"
}

can_install() {
  [[ $(id -u) == 0 ]] || command -v sudo >/dev/null
}

has_llvm_22() {
  [[ $({ llvm-config-22 --version || llvm-config --version; } 2>/dev/null) == 22.* ]]
}

# Package names differ elsewhere, so all that can be checked is whether there
# is any point in going on.
advise_other_system() {
  echo "This is not Debian or Ubuntu, so no system package is installed for you." >&2
  echo "Backstop needs your system's equivalents of these Debian packages:" >&2
  list_packages "$@"
  has_llvm_22 || die "LLVM 22 was not found: no llvm-config on PATH has that version"
  command -v cmake >/dev/null || die "cmake was not found"
}

install_missing() {
  local package missing=() unavailable=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "These packages are missing:" >&2
  list_packages "${missing[@]}"
  can_install || die "sudo was not found; install them as root, then run this again"
  # One unreachable source need not matter, and the next step finds out.
  apt_get update || echo "Going on with the package lists at hand." >&2
  for package in "${missing[@]}"; do
    is_available "$package" || unavailable+=("$package")
  done
  if ((${#unavailable[@]})); then
    echo "The configured APT sources do not offer these:" >&2
    list_packages "${unavailable[@]}"
    echo "Debian 12 has LLVM 22 in bookworm-security. For other releases, LLVM's" >&2
    echo "own APT repository has it." >&2
    die "nothing was installed; add a source that has them, then run this again"
  fi
  apt_install "${missing[@]}"
}

# Optional, as it may conflict with another version that the user needs.
install_unwinder() {
  local package
  for package in "${unwinder_packages[@]}"; do
    if is_installed "$package"; then return; fi
  done
  for package in "${unwinder_packages[@]}"; do
    if can_install && is_available "$package" && apt_install "$package"; then return; fi
  done
  echo "LLVM's libunwind was not installed; tests that need it will be skipped." >&2
}

install_optional() {
  is_installed "$1" || { can_install && is_available "$1" && apt_install "$1"; } ||
    echo "$1 was not installed; tests that need it will be skipped." >&2
}

# Optional, as Ubuntu has a package for each kernel instead.
install_perf() {
  command -v perf >/dev/null && return
  if can_install && is_available linux-perf && apt_install linux-perf; then return; fi
  echo "perf was not installed; tests that need it will be skipped." >&2
}

# Installing a server would start it, so the tests get an unpacked copy. Any
# further packages go into the same folder.
unpack_server() {
  local folder=$build/servers/$1
  [[ ! -d $folder ]] || return 0
  mkdir -p "$folder.new"
  if (cd "$folder.new" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" &&
    printf '%s\0' ./*.deb | xargs -0 -I{} dpkg-deb --extract {} . && rm ./*.deb); then
    mv "$folder.new" "$folder"
  else
    rm -rf "$folder.new"
    echo "$1 could not be fetched; tests that need it will be skipped." >&2
  fi
}

install_python_linters() {
  local pins=$root/scripts/lint-requirements.txt venv=$build/lint-venv
  if cmp -s "$pins" "$venv/installed.txt" && "$lint_python" -c 'import mypy, ruff' 2>/dev/null; then
    return
  fi
  echo "Installing the Python linters into $venv" >&2
  python3 -m venv --clear "$venv"
  "$lint_python" -m pip install --quiet --disable-pip-version-check -r "$pins"
  cp "$pins" "$venv/installed.txt"
}

packages=("${build_packages[@]}")
for_tests=false
for set in "$@"; do
  case $set in
  build) ;;
  test)
    packages+=("${test_packages[@]}")
    for_tests=true
    ;;
  benchmarks) packages+=("${benchmarks_packages[@]}") ;;
  projects) packages+=("${projects_packages[@]}") ;;
  kernel) packages+=("${kernel_packages[@]}") ;;
  -h | --help)
    usage
    exit
    ;;
  *)
    usage >&2
    die "unknown package set '$set'"
    ;;
  esac
done
mapfile -t packages < <(printf '%s\n' "${packages[@]}" | LC_ALL=C sort -u)

if is_debian_like; then
  install_missing "${packages[@]}"
  if $for_tests; then
    install_unwinder
    # Only one version of these headers can be installed.
    install_optional libc++-22-dev
    # Not every release has gVisor.
    install_optional runsc
    install_perf
    unpack_server nginx
    unpack_server memcached
    unpack_server systemd libsystemd-shared libapparmor1 libip4tc2 libkmod2
  fi
else
  advise_other_system "${packages[@]}"
fi
if $for_tests; then install_python_linters; fi
