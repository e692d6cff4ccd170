// A process's place in a job: which rank it is, and whether it is only part of the plumbing.
// Nothing here allocates.
#pragma once

#include "hydra.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/** As getenv(), which some programs (bash) replace with one that is not ready before main. */
static inline const char *environment_get(char *const *environment, const char *name)
{
	size_t length = strlen(name);
	for (; environment && *environment; environment++)
		if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
			return *environment + length + 1;
	return NULL;
}

/** The launcher's own words; NULL where it gives none. */
struct rank {
	const char *rank;
	const char *size;
	const char *launch;
	const char *step;
};

/** Starts the name of each launch by Open MPI, whose ranks go missing for reasons of their own. */
#define LAUNCH_OPEN_MPI "ompi:"

/** In static storage. */
static inline const char *rank_name_open_mpi_launch(const char *job)
{
	static char name[128] = LAUNCH_OPEN_MPI;
	size_t length = sizeof LAUNCH_OPEN_MPI - 1;
	for (; job && *job && length + 1 < sizeof name; job++)
		name[length++] = *job;
	name[length] = '\0';
	return name;
}

/** Fill in what the launcher's own variables leave out. */
static inline struct rank rank_complete(struct rank rank, const char *variable,
					char *const *environment)
{
	if (strncmp(variable, "OMPI_", 5) == 0)
		rank.launch = rank_name_open_mpi_launch(rank.launch);
	if (strncmp(variable, "PMI_", 4) == 0 && !rank.launch)
		rank.launch = hydra_address();
	if (strncmp(variable, "PMI_", 4) == 0 && !rank.launch) // srun --mpi=pmi2
		rank.launch = environment_get(environment, "PMI_JOBID");
	if (!rank.size && rank.launch && strncmp(rank.launch, "slurm.pmix.", 11) == 0)
		rank.size = environment_get(environment, "SLURM_STEP_NUM_TASKS");
	return rank;
}

/** The result is good until the next call. */
static inline struct rank rank_find(char *const *environment)
{
	static const struct rank variables[] = {
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
		{"PMI_RANK", "PMI_SIZE", "PMI_KVSNAME", NULL},
		{"PMI_ID", "PMI_SIZE", "PMI_KVSNAME", NULL},
		{"PMIX_RANK", NULL, "PMIX_NAMESPACE", NULL},
		{"PALS_RANKID", NULL, "PALS_APID", NULL},
		{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL},
		{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
	};
	for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
		const struct rank *names = &variables[i];
		struct rank found = {
			environment_get(environment, names->rank),
			names->size ? environment_get(environment, names->size) : NULL,
			environment_get(environment, names->launch),
			names->step ? environment_get(environment, names->step) : NULL,
		};
		// A batch script has SLURM_PROCID too, but is no step.
		if (found.rank && (found.size || !names->step))
			return rank_complete(found, names->rank, environment);
	}
	return (struct rank){0};
}

/** Equal for two processes of which one merely inherited the other's rank. */
static inline uint64_t rank_digest(const struct rank *rank)
{
	const char *parts[] = {rank->rank, rank->size, rank->launch, rank->step};
	uint64_t digest = 0;
	for (size_t i = 0; i < 4; i++)
		for (const char *c = parts[i]; c && *c; c++)
			digest = (digest ^ (unsigned char)*c ^ i << 8) * 0x100000001b3ull;
	return digest;
}

/** Launchers, their daemons, shells and wrappers: the collector leaves them alone. */
static inline bool program_is_plumbing(const char *path)
{
	static const char names[] =
		" mpirun mpiexec orterun orted prterun prte prted mpirun.openmpi mpiexec.openmpi"
		" mpiexec.hydra mpiexec.mpich mpirun.mpich hydra_pmi_proxy hydra_bstrap_proxy"
		" mpirun_rsh mpispawn srun sbatch salloc slurmstepd prun aprun palsd jsrun flux "
		"ssh rsh"
		" sh bash dash zsh ksh ksh93 mksh csh bsd-csh tcsh fish busybox"
		" env time timeout nice nohup stdbuf setsid setarch taskset numactl hwloc-bind"
		" crossprof crossprof-exec ";
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	size_t length = strlen(name);
	for (const char *at = names; length && (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

/** Files of the operating system, which nobody rebuilds between two runs. */
static inline bool path_is_system(const char *path)
{
	if (strncmp(path, "/usr/", 5) == 0)
		path += 4;
	static const char *const folders[] = {"/bin/", "/sbin/", "/lib/", "/lib64/", "/libexec/"};
	for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
		if (strncmp(path, folders[i], strlen(folders[i])) == 0)
			return true;
	return false;
}
