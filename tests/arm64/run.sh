#!/usr/bin/env bash
# run.sh [PYTEST_OPTION]...: cross-build into build/arm64, and test that on an emulated machine.
# build/release must be built: profiles from both processors are compared. See docs/aarch64.md.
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

folder=$PWD/build/arm64
tests/arm64/fetch.sh "$folder/debian"

# Signed returns and landing pads, as Fedora and newer Debians build everything.
cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_SYSROOT="$folder/debian/sysroot" \
	-DCMAKE_TOOLCHAIN_FILE="$PWD/tests/arm64/toolchain.cmake" -DCMAKE_BUILD_TYPE=None \
	-DCMAKE_C_FLAGS='-O2 -mbranch-protection=standard' -DCROSSPROF_WERROR="${CI:-OFF}" \
	-DCROSSPROF_TESTS=ON -DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON >/dev/null
if ! cmake --build "$folder" -j "$(nproc)" >"$folder/build.log" 2>&1; then
	cat "$folder/build.log" >&2
	exit 1
fi

export CROSSPROF_BUILD=${CROSSPROF_BUILD:-$PWD/build/release} PYTHONDONTWRITEBYTECODE=1
exec /usr/bin/python3 -m pytest tests/arm64 --dist loadgroup -n auto --maxprocesses 4 "$@"
