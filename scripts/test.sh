#!/usr/bin/env bash
# Installs what is missing, builds with warnings as errors, and runs the linters
# and the tests. The last line counts the tests. Arguments are passed to lit.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"

heading "Building"
"$root/scripts/install-packages.sh" test
build_preset ci

heading "Linting"
lint_status=0
"$root/scripts/lint.sh" || lint_status=$?

heading "Testing"
lit=$(llvm_tool lit)
results=$build/test-results.json
rm -f "$results"
test_status=0
"$lit" --succinct --verbose --show-unsupported --output "$results" \
  "$@" "$build/test" || test_status=$?

((lint_status == 0)) || echo "The linters failed: see \"Linting\" above."
python3 "$root/scripts/count_results.py" "$results"
((lint_status == 0 && test_status == 0))
