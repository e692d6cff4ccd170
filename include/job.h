// A process's place in a job: which rank it is, and whether it is only a launch tool.
// Nothing here allocates.
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/** Look @name up without getenv(), which bash replaces with one that is not ready before main. */
static inline const char *environment_get(char *const *environment, const char *name)
{
	size_t length = strlen(name);
	for (; environment && *environment; environment++)
		if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
			return *environment + length + 1;
	return NULL;
}

/** These are the values of the launcher's variables. Each is NULL if the launcher sets none. */
struct rank {
	const char *rank;
	const char *size;
	const char *launch;
	const char *step;
};

/** This prefix marks a launch by Open MPI, so that a missing rank gets the right advice. */
#define LAUNCH_OPEN_MPI "ompi:"

/** Returns @job with the prefix, in static storage. */
static inline const char *rank_name_open_mpi_launch(const char *job)
{
	static char name[128] = LAUNCH_OPEN_MPI;
	size_t length = sizeof LAUNCH_OPEN_MPI - 1;
	for (; job && *job && length + 1 < sizeof name; job++)
		name[length++] = *job;
	name[length] = '\0';
	return name;
}

/** Reads the start of the file at @path into @text, as a string. Returns false if there is none. */
typedef bool file_reader(const char *path, char *text, size_t size);

static inline bool file_read_with_libc(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	ssize_t length = read(fd, text, size - 1);
	close(fd);
	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

#define HYDRA_MAX_ANCESTORS 32
#define HYDRA_MAX_PID_DIGITS 10

/** Read /proc/@pid/@file into @text, whose remaining bytes are zero. */
static inline void hydra_read(file_reader *read_file, const char *pid, const char *file, char *text,
			      size_t size)
{
	const char *parts[] = {"/proc/", pid, "/", file};
	char path[64];
	size_t at = 0;
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
		for (const char *c = parts[i]; *c; c++)
			path[at++] = *c;
	path[at] = '\0';
	memset(text, 0, size);
	read_file(path, text, size);
}

/** The value of @option among the @size bytes of @words, which each end in a zero byte; or NULL. */
static inline const char *hydra_option(const char *words, size_t size, const char *option)
{
	for (const char *word = words; word < words + size - strlen(option) - 1;
	     word += strlen(word) + 1)
		if (strcmp(word, option) == 0 && word[strlen(option) + 1])
			return word + strlen(option) + 1;
	return NULL;
}

/**
 * MPICH's launcher, Hydra, names its launch in no variable. But every rank descends from a proxy,
 * and the proxies of one launch all report to one address. Set that HOST:PORT as @rank's launch, in
 * static storage. The ranks of MPI_Comm_spawn share the address, and get their group as the step.
 */
static inline void hydra_find_launch(struct rank *rank, file_reader *read_file)
{
	static char text[8192];
	char pid[HYDRA_MAX_PID_DIGITS + 1] = "self";
	for (int level = 0; level < HYDRA_MAX_ANCESTORS; level++) {
		// The file starts with PID (NAME) STATE PARENT, and the name is cut to 15 bytes.
		hydra_read(read_file, pid, "stat", text, 128);
		const char *name_end = strrchr(text, ')');
		if (!name_end || strlen(name_end) < sizeof ") S ")
			return;
		if (strstr(text, " (hydra_pmi_proxy) "))
			break;
		const char *parent = name_end + strlen(") S ");
		size_t digits = 0;
		for (; digits < HYDRA_MAX_PID_DIGITS && parent[digits] > ' '; digits++)
			pid[digits] = parent[digits];
		pid[digits] = '\0';
	}
	hydra_read(read_file, pid, "cmdline", text, sizeof text);
	text[sizeof text - 1] = '\0';
	rank->launch = hydra_option(text, sizeof text, "--control-port");
	const char *group = hydra_option(text, sizeof text, "--pgid");
	if (rank->launch && group && strcmp(group, "0") != 0)
		rank->step = group;
}

/** Fill in what the launcher's own variables leave out. */
static inline struct rank rank_complete(struct rank rank, const char *variable,
					char *const *environment, file_reader *read_file)
{
	if (strncmp(variable, "OMPI_", 5) == 0)
		rank.launch = rank_name_open_mpi_launch(rank.launch);
	// Many launchers give a rank in PMI's variables, and name the launch in one of their own.
	bool is_pmi = strncmp(variable, "PMI_", 4) == 0;
	if (is_pmi && !rank.launch)
		hydra_find_launch(&rank, read_file);
	static const char *const launches[] = {"I_MPI_HYDRA_UUID", "PALS_APID", "PMI_JOBID",
					       "FLUX_JOB_ID"};
	for (size_t i = 0; is_pmi && !rank.launch && i < sizeof launches / sizeof *launches; i++)
		rank.launch = environment_get(environment, launches[i]);
	if (!rank.size && rank.launch && strncmp(rank.launch, "slurm.pmix.", 11) == 0)
		rank.size = environment_get(environment, "SLURM_STEP_NUM_TASKS");
	return rank;
}

/** Find this process's rank. The strings are valid until the next call. */
static inline struct rank rank_find_with(char *const *environment, file_reader *read_file)
{
	static const struct rank variables[] = {
		// rank, size, launch, step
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
			.rank = environment_get(environment, names->rank),
			.size = names->size ? environment_get(environment, names->size) : NULL,
			.launch = environment_get(environment, names->launch),
			.step = names->step ? environment_get(environment, names->step) : NULL,
		};
		// A batch script has SLURM_PROCID too, but is no step.
		if (found.rank && (found.size || !names->step))
			return rank_complete(found, names->rank, environment, read_file);
	}
	return (struct rank){0};
}

/** This is rank_find_with() for all but the collector, which reads files without libc. */
static inline struct rank rank_find(char *const *environment)
{
	return rank_find_with(environment, file_read_with_libc);
}

/** Two processes have equal digests if one merely inherited the other's rank. */
static inline uint64_t rank_digest(const struct rank *rank)
{
	const char *parts[] = {rank->rank, rank->size, rank->launch, rank->step};
	uint64_t digest = 0;
	for (size_t i = 0; i < 4; i++)
		for (const char *c = parts[i]; c && *c; c++)
			digest = (digest ^ (unsigned char)*c ^ i << 8) * 0x100000001b3ull;
	return digest;
}

/** Open MPI 6 installs PRRTE's tools under names with a prefix. Returns @name without it. */
static inline const char *name_without_ompi_prefix(const char *name)
{
	return strncmp(name, "ompi-", 5) == 0 ? name + 5 : name;
}

/** Whether @path has the name of a launcher, its daemon, a shell or a wrapper. */
static inline bool program_has_launch_tool_name(const char *path)
{
	static const char names[] =
		" mpirun mpiexec orterun orted prterun prte prted mpirun.openmpi mpiexec.openmpi"
		" mpiexec.hydra mpiexec.mpich mpirun.mpich hydra_pmi_proxy hydra_bstrap_proxy"
		" mpirun_rsh mpispawn srun sbatch salloc slurmstepd prun aprun palsd jsrun"
		" flux flux-broker flux-shell ssh rsh"
		" sh bash dash zsh ksh ksh93 mksh csh bsd-csh tcsh fish busybox"
		" env time timeout nice nohup stdbuf setsid setarch taskset numactl hwloc-bind"
		" crossprof crossprof-exec ";
	const char *slash = strrchr(path, '/');
	const char *name = name_without_ompi_prefix(slash ? slash + 1 : path);
	size_t length = strlen(name);
	for (const char *at = names; length && (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

/** Whether @path is a file of the operating system, which nobody rebuilds between two runs. */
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
