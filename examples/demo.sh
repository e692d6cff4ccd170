#!/usr/bin/env bash
# demo.sh FOLDER [OPTION]...: run the sweep in demo.yaml afresh, on any machine.
set -euo pipefail
folder=${1:?usage: demo.sh FOLDER [OPTION]...}

# Two ranks of two threads, even as root and on a small machine.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
(($(nproc) >= 4)) || export OMPI_MCA_mpi_yield_when_idle=1

# Only one version of clang has OpenMP installed at a time.
find_clang() {
	local clang
	for clang in clang clang-{22..13}; do
		if echo 'int main(void) { return 0; }' |
			"$clang" -fopenmp -include omp.h -x c - -o /dev/null 2>/dev/null; then
			echo "$clang"
			return
		fi
	done
	echo "demo: no clang here can link OpenMP. Install clang and libomp-dev." >&2
	return 1
}

CLANG=$(find_clang)
export CLANG
set -- crossprof sweep "$(dirname "${BASH_SOURCE[0]}")/demo.yaml" -o "$folder" --rebuild --top 8 "${@:2}"
echo "\$ $*" >&2
exec "$@"
