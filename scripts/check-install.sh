#!/usr/bin/env bash
# Tries Backstop as its users get it: outside the checkout, and not as root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

usage() {
  cat <<'END'
usage: check-install.sh COMMAND

  tree PREFIX     try a copy of the installed tree, under a path with spaces
  deb FILE        install the package, try it, and remove it again; needs root
  clone [FOLDER]  clone the last commit, build it, install it and try it. With a
                  FOLDER the work is kept, and goes on where it was interrupted.
END
}

nobody=65534
cleanup=()
trap 'rm -rf "${cleanup[@]}"' EXIT

as_user() {
  local switch=()
  ((EUID)) || switch=(setpriv --reuid="$nobody" --regid="$nobody" --clear-groups)
  "${switch[@]}" env -i PATH=/usr/local/bin:/usr/bin:/bin HOME="$PWD" "$@"
}

give_to_user() {
  ((EUID)) || chown -hR $nobody:$nobody "$1"
}

# Makes an empty folder that the user may write, and goes there.
enter_scratch() {
  # Root's own TMPDIR may be closed to the user.
  ((EUID)) || local -x TMPDIR=/tmp
  local folder
  folder=$(mktemp -d -t 'backstop check.XXXXXX')
  cleanup+=("$folder")
  cd "$folder"
  give_to_user "$PWD"
}

# Builds the example with the compiler $1 and the flags after $3, and attacks it.
# That must give the exit status $2, unless that is "any", and print $3.
attack() {
  local compiler=$1 wanted_status=$2 wanted_text=$3 status=0 output
  shift 3
  as_user "$compiler" -O2 -fno-stack-protector -U_FORTIFY_SOURCE "$@" stack-overflow.c
  as_user ./a.out Ada >/dev/null || die "built with '$*', the example does not run"
  output=$(as_user BACKSTOP_OPTIONS=symbolize=0 ./a.out --attack 2>&1) || status=$?
  [[ ($wanted_status == any || $status == "$wanted_status") && $output == *"$wanted_text"* ]] ||
    die "built with '$*', the example gave status $status and: $output"
  echo "${*:-unprotected}: $wanted_text"
}

# Tries the installation whose prefix is $1.
try_prefix() {
  local compiler=$1/bin/backstop-clang aborted=$((128 + $(kill -l ABRT)))
  enter_scratch
  ulimit -c 0
  echo "Trying '$1' as user $(as_user id -u)"
  as_user cp "$1/share/doc/backstop/examples/stack-overflow.c" .
  attack "$compiler" 42 HIJACKED
  attack "$compiler" $aborted return-address-mismatch -fsanitize=shadowstack
  attack "$compiler" $aborted return-address-mismatch -fsanitize=shadowstack,freeguard -flto -shared-libsan
  # The overflow still reaches saved registers, and one holds the status of main().
  attack "$compiler" any "returned to main()" -fsanitize=splitstack,hide-code-pointers,oscar
  as_user "$1/bin/backstop-verify" --require=splitstack,xom a.out | tail -n 1
}

check_tree() {
  [[ -x $1/bin/backstop-clang ]] || die "'$1' has no bin/backstop-clang"
  local source
  source=$(realpath -- "$1")
  enter_scratch
  # Not the user's, as a system's tree would not be.
  cp -a --no-preserve=ownership "$source" "moved tree"
  try_prefix "$PWD/moved tree"
}

check_deb() {
  ((EUID == 0)) || die "installing a package needs root"
  [[ -f $1 ]] || die "no such file: $1"
  [[ $(dpkg-deb --field "$1" Package) == backstop ]] || die "'$1' is not Backstop's package"
  if dpkg-query --status backstop &>/dev/null; then
    die "backstop is installed already, and this would remove it"
  fi
  trap 'dpkg --purge backstop; rm -rf "${cleanup[@]}"' EXIT
  dpkg --install "$1"
  try_prefix /usr
}

check_clone() {
  if (($#)); then
    mkdir -p -- "$1"
    cd -- "$1"
  else
    enter_scratch
  fi
  local source="$PWD/the clone" prefix="$PWD/first prefix"
  if [[ ! -d $source ]]; then
    [[ -z $(ls -A) ]] || die "'$PWD' is neither empty nor this script's"
    git clone --quiet "file://$root" "$source"
    give_to_user "$PWD"
  fi
  as_user cmake -S "$source" --preset release -G Ninja --log-level=WARNING
  as_user cmake --build "$source/build" --parallel "$(nproc)"
  as_user cmake --install "$source/build" --prefix "$prefix" >/dev/null
  # Nothing may lead back to these.
  rm -rf "$source/build"
  mv "$prefix" "$PWD/second prefix"
  try_prefix "$PWD/second prefix"
}

case $#:${1-} in
2:tree) check_tree "$2" ;;
2:deb) check_deb "$2" ;;
[12]:clone) check_clone "${@:2}" ;;
1:-h | 1:--help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
