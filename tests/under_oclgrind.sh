#!/usr/bin/env bash
# under_oclgrind.sh PROGRAM [ARGUMENT]...
# Runs a program's simt kernels on Oclgrind, and fails on a race, a bad access or a misuse of OpenCL.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

env -u BACON_DEVICE BACON_VARIANT=simt \
    oclgrind --data-races --check-api --inst-counts --log faults "$@" >output
# Oclgrind's exit status says nothing of what it found.
if [[ -s faults ]]; then
    head -n 60 faults
    exit 1
fi
grep -m 1 'Instructions executed for kernel' output
