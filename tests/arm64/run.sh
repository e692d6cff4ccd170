#!/usr/bin/env bash
# run.sh [PYTEST_OPTION]...: cross-build into build/arm64, and test that on an emulated machine.
# build/release must be built: profiles from both processors are compared.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

lack() {
	echo "arm64: these tests need $1${CI:+, which CI must have}; none has run" >&2
	[[ -z ${CI:-} ]]
	exit
}

grep -qsx VERSION_CODENAME=bookworm /etc/os-release || lack "Debian 12, for its arm64 packages"
for tool in aarch64-linux-gnu-{gcc,g++,gfortran} qemu-system-aarch64 cpio ninja; do
	command -v "$tool" >/dev/null || lack "$tool"
done
/usr/bin/python3 -c 'import xdist' 2>/dev/null || lack python3-pytest-xdist

tests/arm64/build.sh
export CROSSPROF_BUILD=${CROSSPROF_BUILD:-$PWD/build/release} PYTHONDONTWRITEBYTECODE=1
exec /usr/bin/python3 -m pytest tests/arm64 --dist loadgroup -n auto --maxprocesses 4 "$@"
