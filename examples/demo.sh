#!/usr/bin/env bash
# Build solver.c with gcc and clang in FOLDER, record both, and compare them.
set -euo pipefail
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/solver.c")
mkdir -p "${1:?usage: demo.sh FOLDER}"
cd "$1"

run() {
	echo "\$ $*" >&2
	"$@"
}

# Two ranks of two threads, even as root and on a small machine.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive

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

clang=$(find_clang)
for build in gcc=gcc "clang=$clang"; do
	name=${build%=*} compiler=${build#*=}
	OMPI_CC=$compiler MPICH_CC=$compiler run mpicc -O3 -g -fopenmp "$source" -o "solver.$name" -lm
	run crossprof record --force -o "$name" -- mpirun -n 2 "./solver.$name"
	echo >&2
done
run crossprof compare gcc clang --top 10
