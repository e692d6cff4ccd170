#include "finish/message_census.h"

#include "base/text.h"

#include <inttypes.h>

// Launches that a launcher does not name share a number, and may place one rank on several hosts.
#define SEVERAL_HOSTS (NONE - 1)

#define PRELOAD_REMEDY                                                                             \
	"If the program loads MPI and looks up its functions by name, add that library to "        \
	"LD_PRELOAD."

void message_census_fini(struct message_census *census)
{
	free(census->launches.items);
	map_fini(&census->launch_by_name);
	map_fini(&census->hosts);
	free(census->uncounted.items);
	free(census->counted.items);
	map_fini(&census->counted_ranks);
}

uint32_t message_census_launch(const struct message_census *census, const struct process *process)
{
	return map_get(&census->launch_by_name, interned_key(process->launch));
}

void message_census_add(struct message_census *census, const struct process *process,
			const struct raw_messages *messages)
{
	uint32_t *number = map_at(&census->launch_by_name, interned_key(process->launch));
	if (*number == NONE)
		*number = ARRAY_PUSH(&census->launches, (struct census_launch){0});
	if (!messages || messages->state != MESSAGES_COUNTED) {
		ARRAY_PUSH(
			&census->uncounted,
			(struct uncounted){.process = process,
					   .is_lost = !messages,
					   .state = messages ? messages->state : MESSAGES_NO_MPI});
		return;
	}
	struct census_launch *launch = &census->launches.items[*number];
	ARRAY_PUSH(&census->counted, process);
	*map_at(&census->counted_ranks, map_pair(*number, (uint32_t)process->rank)) = true;
	launch->is_counted = true;
	launch->is_partial |= *process->ranks != '\0';
	if (messages->rank == NONE)
		return;
	launch->ranks = messages->ranks > launch->ranks ? messages->ranks : launch->ranks;
	uint32_t *host = map_at(&census->hosts, map_pair(*number, messages->rank));
	launch->counted_ranks += *host == NONE;
	*host = *host == NONE || *host == process->host ? process->host : SEVERAL_HOSTS;
}

uint32_t message_census_host(const struct message_census *census, uint32_t launch, uint32_t rank)
{
	uint32_t host = map_get(&census->hosts, map_pair(launch, rank));
	return host == SEVERAL_HOSTS ? NONE : host;
}

static bool has_static_mpi(const struct profile *profile)
{
	ARRAY_EACH(function, &profile->functions) {
		enum module_kind kind = profile->modules.items[function->module].kind;
		// A program may have a class MPIDomain, or a stub that jumps to a shared MPI.
		if ((kind == MODULE_BINARY || kind == MODULE_PROGRAM) &&
		    starts_with_any(function->name, "PMPI_ MPIR_ MPID_ MPIDI_ ompi_ opal_") &&
		    !ends_with(function->name, "@plt"))
			return true;
	}
	return false;
}

struct problem {
	char *reason; // NULL if there is no problem
	const char *remedy;
};

static struct problem problem_of(const struct message_census *census,
				 const struct uncounted *uncounted)
{
	const struct process *process = uncounted->process;
	// A script that starts a rank's program has the same rank, and no MPI of its own.
	uint64_t key = map_pair(message_census_launch(census, process), (uint32_t)process->rank);
	bool is_rank = process->rank >= 0 && !process->forked &&
		       map_get(&census->counted_ranks, key) == NONE;
	if (!is_rank && census->counted.count && uncounted->state != MESSAGES_NO_MEMORY)
		return (struct problem){0};
	AUTO_FREE char *who =
		process->rank >= 0 ? xformat("rank %" PRId64, process->rank + process->rank_offset)
				   : xformat("process %" PRId64, process->pid);
	if (uncounted->is_lost)
		return (struct problem){
			xformat("the counts of %s are missing or damaged", who),
			"A process writes them as it ends, unless it is killed outright. Let the "
			"job end, or give --duration."};
	switch (uncounted->state) {
	case MESSAGES_UNKNOWN_MPI:
		return (struct problem){
			xstrdup("the program's MPI is not one that crossprof recognises"),
			"It knows Open MPI, and MPICH with its relatives, such as Intel MPI."};
	case MESSAGES_NOT_WRAPPED:
		return (struct problem){
			xformat("some calls of %s could not be wrapped", who),
			"MPI's Fortran bindings must be a library of their own, and "
			"the program must be allowed to write to /proc/self/mem."};
	case MESSAGES_NO_MEMORY:
		return (struct problem){xformat("%s ran out of memory", who),
					"Raise its limit, or use a smaller problem."};
	default:
		return (struct problem){0};
	}
}

static struct problem find_problem(const struct message_census *census,
				   const struct profile *profile)
{
	ARRAY_EACH(uncounted, &census->uncounted) {
		struct problem problem = problem_of(census, uncounted);
		if (problem.reason)
			return problem;
	}
	if (census->uncounted.count && has_static_mpi(profile))
		return (struct problem){xstrdup("MPI is linked statically"),
					"Link the program with MPI's shared library."};
	if (!census->counted.count)
		return (struct problem){
			xstrdup("no process was seen to start MPI from a shared library"),
			PRELOAD_REMEDY};
	ARRAY_EACH(launch, &census->launches)
		if (!launch->is_partial && launch->counted_ranks < launch->ranks)
			return (struct problem){
				xformat("only %u of %u ranks left counts", launch->counted_ranks,
					launch->ranks),
				"To count only some ranks, name them with --ranks."};
	return (struct problem){0};
}

char *message_census_judge(const struct message_census *census, const char *bypassed,
			   struct profile *profile)
{
	struct problem problem = find_problem(census, profile);
	if (!problem.reason && bypassed)
		problem = (struct problem){
			xformat("some calls of %s went past the counting", bypassed),
			PRELOAD_REMEDY};
	if (problem.reason)
		warning_advise(warning_add(&profile->warnings, "messages_not_counted",
					   "MPI's calls and bytes are NA: %s.", problem.reason),
			       problem.remedy);
	return problem.reason;
}
