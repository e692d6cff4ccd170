#include "finish/select_processes.h"

#include "base/text.h"
#include "finish/rank_offsets.h"
#include "job.h"
#include "profile/launches.h"

// A system program, such as a shell, is left out if it used less CPU time than this, or less than
// 1% of what the busiest process used.
#define SMALL_TOOL_NS 50000000u

/** Number the hosts in the order of their files, and not of the answers. */
static void order_hosts(struct processes *processes)
{
	AUTO_FREE struct host *hosts = TAKE(processes->hosts.items);
	processes->hosts.count = processes->hosts.capacity = 0;
	map_clear(&processes->host_by_name);
	AUTO_MAP struct map numbers = {0};
	ARRAY_EACH(process, &processes->all) {
		if (process->host == NONE)
			continue;
		uint32_t *number = map_at(&numbers, process->host);
		if (*number == NONE)
			*number = ARRAY_PUSH(&processes->hosts, hosts[process->host]);
		process->host = *number;
	}
}

/** The host of a file that has lost its header, taken from the start of the file's name. */
static uint32_t guess_host(struct processes *processes, const struct process *process)
{
	const char *name = base_name(process->file);
	ARRAY_EACH(host, &processes->hosts)
		if (starts_with(name, host->name) && name[strlen(host->name)] == '.')
			return (uint32_t)(host - processes->hosts.items);
	const char *own = intern_owned(&processes->strings, xstrndup(name, strcspn(name, ".")));
	return ARRAY_PUSH(&processes->hosts, (struct host){.name = own,
							   .boot = "",
							   .cpu = "",
							   .machine = "",
							   .kernel = "",
							   .siblings = "",
							   .vectors = ""});
}

static void drop_small_tools(struct processes *processes)
{
	uint64_t largest_ns = 0;
	ARRAY_EACH(process, &processes->all)
		if (process->selected && process->cpu_ns > largest_ns)
			largest_ns = process->cpu_ns;
	// The decision is made for each program, so that an idle rank of a busy program stays.
	AUTO_MAP struct map busy_programs = {0};
	ARRAY_EACH(process, &processes->all)
		if (process->selected &&
		    (process->cpu_ns == largest_ns ||
		     (process->cpu_ns >= SMALL_TOOL_NS && process->cpu_ns >= largest_ns / 100)))
			*map_at(&busy_programs, interned_key(process->program)) = true;
	ARRAY_EACH(process, &processes->all)
		if (path_is_system(process->program) &&
		    map_get(&busy_programs, interned_key(process->program)) == NONE)
			process->selected = false;
}

/** Select the MPI ranks if there are any, else all processes, but never small system tools. */
static void select_processes(struct processes *processes)
{
	drop_small_tools(processes);
	bool ranked = false;
	ARRAY_EACH(process, &processes->all)
		ranked |= process->selected && process->rank >= 0;
	ARRAY_EACH(process, &processes->all)
		process->selected &= !ranked || process->rank >= 0 || !process->described;
	drop_small_tools(processes);
}

/** Add to each host's wall time, for each launch, the longest unpaused time of any process. */
static void time_measured_parts(struct processes *processes)
{
	AUTO_ARRAY lifetime_list lifetimes = {0};
	for (uint32_t index = 0; index < processes->all.count; index++) {
		const struct process *process = &processes->all.items[index];
		if (process->selected)
			ARRAY_PUSH(&lifetimes, (struct lifetime){.process = index,
								 .host = process->host,
								 .start_ns = process->start_ns,
								 .end_ns = process->end_ns});
	}
	for (struct host_launch launch = {0}; host_launch_next(&launch, &lifetimes);) {
		uint64_t longest_ns = 0;
		for (const struct lifetime *life = launch.first; life < launch.end; life++) {
			uint64_t paused_ns = processes->all.items[life->process].paused_ns;
			if (life->end_ns - life->start_ns > paused_ns + longest_ns)
				longest_ns = life->end_ns - life->start_ns - paused_ns;
		}
		processes->hosts.items[launch.first->host].wall_ns += longest_ns;
	}
}

/** A process that ends by a bare system call looks killed, but then its job would have failed. */
static void find_unseen_endings(struct processes *processes, const struct manifest *manifest)
{
	if (!manifest->ended || manifest->status)
		return;
	ARRAY_EACH(process, &processes->all) {
		process->ended_unseen = process->has_own_signals && process->end == RAW_END_NONE;
		ARRAY_EACH(leftover, &manifest->leftovers)
			process->ended_unseen &= leftover->pid != process->pid;
		if (process->ended_unseen)
			process->end = RAW_END_EXIT;
	}
}

void processes_select(struct processes *processes, const struct manifest *manifest)
{
	order_hosts(processes);
	select_processes(processes);
	find_unseen_endings(processes, manifest);
	rank_offsets_assign(processes);

	ARRAY_EACH(process, &processes->all) {
		if (!process->selected)
			continue;
		if (process->host == NONE)
			process->host = guess_host(processes, process);
		struct host *host = &processes->hosts.items[process->host];
		if (!host->end_ns || process->start_ns < host->start_ns)
			host->start_ns = process->start_ns;
		if (process->end_ns > host->end_ns)
			host->end_ns = process->end_ns;
		if (process->longest_thread_ns > processes->longest_thread_ns)
			processes->longest_thread_ns = process->longest_thread_ns;
		processes->samples += process->samples;
		processes->paused |= process->paused_ns > 0;
	}
	if (processes->paused)
		time_measured_parts(processes);
	else
		ARRAY_EACH(host, &processes->hosts)
			host->wall_ns = host->end_ns - host->start_ns;
}
