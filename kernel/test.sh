#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# Fetches Linux, builds it with or without a defence, and tests it under QEMU.
# Nothing that it builds is installed or loaded on this machine.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/../scripts/common.sh"

usage() {
  cat <<'END'
usage: test.sh [OPTION...] KERNEL

  plain             the unpatched kernel, on which each attack has to work
  shadowstack       with the shadow stack
  krx               with range checks, shuffling and encrypted return addresses
  krx-decoy         the same with decoys in place of encryption
  krx-shadowstack   with both krx and the shadow stack

  --config=NAME     small (the default), or distribution
  --load-seconds=N  how long the mixed load runs; 600 by default
  --work=FOLDER     where sources and builds are kept; build/kernel by default
END
}

variant='' config=small load_seconds=600 work=$build/kernel
for argument; do
  case $argument in
  plain | shadowstack | krx | krx-decoy | krx-shadowstack) variant=$argument ;;
  splitstack) die "Backstop has no split stack for Linux" ;;
  --config=small | --config=distribution) config=${argument#*=} ;;
  --load-seconds=*) load_seconds=${argument#*=} ;;
  --work=?*) work=$(realpath -m -- "${argument#*=}") ;;
  -h | --help)
    usage
    exit
    ;;
  *)
    usage >&2
    die "unknown argument '$argument'"
    ;;
  esac
done
[[ $variant ]] || {
  usage >&2
  exit 2
}
[[ $load_seconds =~ ^[1-9][0-9]*$ ]] || die "--load-seconds needs a positive number"
[[ $work$root != *[[:space:]:]* ]] || die "Linux cannot be built in a path with a space or a colon"

tests=$root/kernel/test
pristine=$work/linux
out=$work/$config-$variant
jobs=${JOBS:-$(nproc)}
# A fixed seed makes the tests repeatable. A real kernel needs a secret one.
seed=1

# These selftests work the entry code and the exception stacks. Of their
# neighbours, ldt_gdt and mov_ss_trap fail under QEMU on the plain kernel too.
selftests=(corrupt_xstate_header fsgsbase ioperm iopl sigaltstack sigreturn sigtrap_loop
  single_step_syscall syscall_arg_fault syscall_nt test_mremap_vdso)

fetch_linux() {
  [[ ! -d $pristine ]] || return 0
  heading "Fetching Linux"
  local download=$work/download
  rm -rf "$download"
  mkdir -p "$download"
  (cd "$download" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download linux-source-6.12) ||
    die "APT cannot fetch linux-source-6.12, which Debian 12 and 13 have; run apt-get update"
  dpkg-deb --fsys-tarfile "$download"/*.deb | tar -xO ./usr/src/linux-source-6.12.tar.xz |
    tar -xJ -C "$download"
  mv "$download/linux-source-6.12" "$pristine"
  rm -rf "$download"
}

# Succeeds if the files and folders after $1 are as the stamp $1 has them.
is_current() {
  [[ -f $1 && $(<"$1") == "$(digest "${@:2}")" ]]
}

digest() {
  find -L "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256sum
}

patch_linux() {
  local inputs=("$root"/kernel/{patches,tree})
  is_current "$linux/.backstop-stamp" "${inputs[@]}" && return
  heading "Patching Linux"
  rm -rf "$linux"
  cp -al "$pristine" "$linux"
  "$root/kernel/apply.sh" "$linux"
  digest "${inputs[@]}" >"$linux/.backstop-stamp"
}

# Kbuild notices neither a new plugin, nor a file that is no longer patched.
drop_stale_objects() {
  local inputs=("$build"/{bin/backstop-clang,lib/backstop/BackstopPasses.so} "$root/kernel/patches")
  is_current "$out/.backstop-stamp" "${inputs[@]}" && return
  rm -rf "$out"
  mkdir -p "$out"
  digest "${inputs[@]}" >"$out/.backstop-stamp"
}

# The log keeps the warnings of objects that a later run does not build again.
kbuild() {
  make -s -C "$linux" O="$out" LLVM=-22 CC="$compiler" BACKSTOP_SEED=$seed -j"$jobs" "$@" 2>&1 |
    tee -a "$out/build.log"
}

configure() {
  local fragments=("$tests/configs/small.config")
  [[ $config == small ]] || fragments+=("$tests/configs/$config.config")
  [[ $variant == plain ]] || fragments+=("$tests/configs/$variant.config")
  mkdir -p "$out"
  kbuild tinyconfig >/dev/null || die "see $out/build.log"
  (cd "$out" && "$linux/scripts/kconfig/merge_config.sh" -m .config "${fragments[@]}" >/dev/null)
  kbuild olddefconfig
  if grep -h ^CONFIG_ "${fragments[@]}" | grep -vxFf "$out/.config"; then
    die "Kconfig has dropped these options"
  fi
}

# Builds the test module as /$1.ko, with any further lines in its Makefile.
build_module() {
  mkdir -p "$out/$1"
  cp -p "$tests"/module/* "$out/$1"
  printf '%s\n' "${@:2}" >>"$out/$1/Kbuild"
  kbuild M="$out/$1" modules
  cp "$out/$1/backstop_test.ko" "$out/root/$1.ko"
}

build_initramfs() {
  local name compile=(clang-22 -O2 -static -pthread)
  rm -rf "$out/root"
  mkdir -p "$out"/root/{bin,dev,mnt,proc,selftests,sys,tmp}
  build_module test
  seed=2 build_module test-other
  [[ $variant == plain ]] || build_module test-plain BACKSTOP_{SHADOWSTACK,XOM,DIVERSIFY}' := n'
  cp "$out/drivers/misc/lkdtm/lkdtm.ko" "$tests/guest/steps.sh" "$out/root"
  install "$tests/guest/init.sh" "$out/root/init"
  cp /bin/busybox "$out/root/bin"
  ln -s busybox "$out/root/bin/sh"
  for name in bpf_count kcore operations; do
    "${compile[@]}" -Wall -Werror "$tests/guest/$name.c" -o "$out/root/bin/$name"
  done
  for name in "${selftests[@]}"; do
    "${compile[@]}" -w "$pristine/tools/testing/selftests/x86/$name.c" -o "$out/root/selftests/$name"
  done
  if grep -qx CONFIG_EXT4_FS=y "$out/.config"; then
    PATH=$PATH:/usr/sbin:/sbin mkfs.ext4 -q "$out/root/ext4.img" 8M >/dev/null
  fi
  (cd "$out/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$out/initramfs.cpio"
}

heading "Building Backstop"
"$root/scripts/install-packages.sh" kernel
if [[ -f $build/CMakeCache.txt && $(cached CMAKE_CACHEFILE_DIR) -ef $build ]]; then
  cmake --build "$build" --parallel "$jobs"
else
  build_preset release
fi

fetch_linux
if [[ $variant == plain ]]; then
  linux=$pristine compiler=clang-22
else
  linux=$work/linux-backstop compiler=$build/bin/backstop-clang
  patch_linux
  drop_stale_objects
fi

heading "Building Linux in $out"
configure
kbuild bzImage modules
build_initramfs

heading "Testing"
PYTHONPATH=$tests exec python3 -B -m driver --linux="$pristine" --build="$out" \
  --plain-build="$work/$config-plain" --verifier="$build/bin/backstop-verify" \
  --load-seconds="$load_seconds"
