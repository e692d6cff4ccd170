#include "launch_tools.h"

#include "dynamic.h"
#include "job.h"

#include <link.h>

/** Whether a library is loaded whose name starts with one of @prefixes, which end in NULL. */
static bool has_library(const char *const *prefixes)
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		const char *slash = strrchr(map->l_name, '/');
		for (const char *const *prefix = prefixes; slash && *prefix; prefix++)
			if (strncmp(slash + 1, *prefix, strlen(*prefix)) == 0)
				return true;
	}
	return false;
}

bool is_launch_tool(const char *program)
{
	if (!program_has_launch_tool_name(program))
		return false;
	// Only the program's own calls count, since a preloaded tool may bring any library along.
	struct dynamic own = dynamic_read(_r_debug.r_map->l_ld, _r_debug.r_map->l_addr);
	static const char *const solver_calls[] = {"MPI_", "mpi_", "GOMP_", "__kmpc_",
						   "_gfortran_"};
	for (size_t i = 0; i < sizeof solver_calls / sizeof *solver_calls; i++)
		if (dynamic_imports(&own, solver_calls[i]))
			return false;
	// A launch tool exists to start other programs, by itself or through its own libraries.
	static const char *const launcher_libraries[] = {
		"libopen-rte", "libprrte", "libslurm", "libflux", "libpals", "libalps", NULL};
	return path_is_system(program) || dynamic_imports(&own, "exec") ||
	       dynamic_imports(&own, "posix_spawn") || has_library(launcher_libraries);
}
