#include "finish/survey.h"

#include "base/files.h"
#include "base/text.h"
#include "job.h"

// One of the system's tools is left out if it used less than this, or than 1% of the largest.
#define SMALL_TOOL_NS 50000000u

void survey_fini(struct survey *survey)
{
	interner_fini(&survey->strings);
	free(survey->hosts.items);
	free(survey->processes.items);
	map_fini(&survey->host_by_name);
}

struct error *survey_open(const char *run, const char *name, struct raw_file *file)
{
	AUTO_FREE char *path = xformat("%s/%s", run, name);
	struct error *error = raw_file_init(file, file_open_regular(path));
	return error ? error_wrap(error, "%s", path) : NULL;
}

static const char *fact(struct survey *survey, const struct raw_file *file, const char *name)
{
	return intern(&survey->strings, raw_fact(file, name));
}

static uint32_t host_of(struct survey *survey, const struct raw_file *file)
{
	// Containers on different machines may share a name, and have different clocks.
	const char *key = intern_format(&survey->strings, "%s/%s", raw_fact(file, "host"),
					raw_fact(file, "boot"));
	uint32_t *index = map_at(&survey->host_by_name, interned_key(key));
	if (*index != NONE)
		return *index;
	const char *cpu = raw_fact(file, "cpu");
	cpu += strspn(cpu, " ");
	size_t length = strlen(cpu);
	while (length && cpu[length - 1] == ' ')
		length--;
	struct survey_host host = {
		.name = fact(survey, file, "host"),
		.boot = fact(survey, file, "boot"),
		.cpu = intern_owned(&survey->strings, xstrndup(cpu, length)),
		.machine = fact(survey, file, "machine"),
		.kernel = fact(survey, file, "kernel"),
	};
	return *index = ARRAY_PUSH(&survey->hosts, host);
}

static struct survey_process summarise(struct survey *survey, const char *name,
				       const struct raw_file *file)
{
	struct survey_process process = {
		.file = intern(&survey->strings, name),
		.file_size = file->size,
		.damaged_bytes = file->damaged_bytes,
		.truncated = file->truncated,
		.described = file->facts.count > 0,
		.forked = raw_fact_number(file, "forked", 0),
		.host = file->facts.count ? host_of(survey, file) : NONE,
		.pid = raw_fact_number(file, "pid", -1),
		.rank = raw_fact_number(file, "rank", -1),
		.size = raw_fact_number(file, "size", -1),
		.launch = fact(survey, file, "launch"),
		.recording = fact(survey, file, "recording"),
		.instance = fact(survey, file, "instance"),
		.program = fact(survey, file, "program"),
		.ranks = fact(survey, file, "ranks"),
		.start_ns = file->first_ns,
		.end_ns = file->last_ns,
		.end = file->end,
		.end_detail = file->end_detail,
	};
	uint64_t start_ns = (uint64_t)raw_fact_number(file, "start_ns", -1);
	if (start_ns < process.start_ns)
		process.start_ns = start_ns;
	ARRAY_EACH(thread, &file->threads) {
		process.cpu_ns += thread->cpu_ns;
		process.samples += thread->samples;
		if (thread->cpu_ns > process.longest_thread_ns)
			process.longest_thread_ns = thread->cpu_ns;
		if (thread->start_ns < process.start_ns)
			process.start_ns = thread->start_ns;
	}
	if (file->end != RAW_END_NONE && file->cpu_ns > process.cpu_ns)
		process.cpu_ns = file->cpu_ns;
	process.selected = file->threads.count > 0;
	return process;
}

/** A file that has lost its header still has its host at the start of its name. */
static uint32_t guess_host(struct survey *survey, const struct survey_process *process)
{
	const char *name = base_name(process->file);
	ARRAY_EACH(host, &survey->hosts)
		if (starts_with(name, host->name) && name[strlen(host->name)] == '.')
			return (uint32_t)(host - survey->hosts.items);
	const char *own = intern_owned(&survey->strings, xstrndup(name, strcspn(name, ".")));
	return ARRAY_PUSH(&survey->hosts, (struct survey_host){own, "", "", "", "", 0, 0});
}

static void drop_small_tools(struct survey *survey)
{
	uint64_t largest_ns = 0;
	ARRAY_EACH(process, &survey->processes)
		if (process->selected && process->cpu_ns > largest_ns)
			largest_ns = process->cpu_ns;
	// A rank that idles is still the program.
	AUTO_MAP struct map busy_programs = {0};
	ARRAY_EACH(process, &survey->processes)
		if (process->selected &&
		    (process->cpu_ns == largest_ns ||
		     (process->cpu_ns >= SMALL_TOOL_NS && process->cpu_ns >= largest_ns / 100)))
			*map_at(&busy_programs, interned_key(process->program)) = true;
	ARRAY_EACH(process, &survey->processes)
		if (path_is_system(process->program) &&
		    map_get(&busy_programs, interned_key(process->program)) == NONE)
			process->selected = false;
}

/** A job's ranks if it has any, else all its processes; never the small tools of its scripts. */
static void select_processes(struct survey *survey)
{
	drop_small_tools(survey);
	bool ranked = false;
	ARRAY_EACH(process, &survey->processes)
		ranked |= process->selected && process->rank >= 0;
	ARRAY_EACH(process, &survey->processes)
		process->selected &= !ranked || process->rank >= 0 || !process->described;
	drop_small_tools(survey);
}

struct error *survey_take(struct survey *survey, const char *run, const string_list *files)
{
	ARRAY_EACH(name, files) {
		AUTO_RAW_FILE struct raw_file file;
		TRY(survey_open(run, *name, &file));
		ARRAY_PUSH(&survey->processes, summarise(survey, *name, &file));
	}
	select_processes(survey);

	ARRAY_EACH(process, &survey->processes) {
		if (!process->selected)
			continue;
		if (process->host == NONE)
			process->host = guess_host(survey, process);
		struct survey_host *host = &survey->hosts.items[process->host];
		if (!host->end_ns || process->start_ns < host->start_ns)
			host->start_ns = process->start_ns;
		if (process->end_ns > host->end_ns)
			host->end_ns = process->end_ns;
		if (process->longest_thread_ns > survey->longest_thread_ns)
			survey->longest_thread_ns = process->longest_thread_ns;
		survey->samples += process->samples;
	}
	return NULL;
}

bool survey_is_mixed(const struct survey *survey)
{
	const struct survey_process *first = NULL;
	AUTO_MAP struct map owners = {0};
	ARRAY_EACH(process, &survey->processes) {
		if (!process->described)
			continue;
		if (!first)
			first = process;
		if (process->recording != first->recording)
			return true;
		if (strcmp(process->recording, "0") != 0 || !process->selected)
			continue;
		// Without `record`, one launch is one job, and each rank has one crossprof-exec.
		uint32_t *owner = map_at(&owners, (uint64_t)process->rank);
		if (*owner == NONE)
			*owner = (uint32_t)(process - survey->processes.items);
		if (survey->processes.items[*owner].instance != process->instance ||
		    process->launch != first->launch || process->size != first->size)
			return true;
	}
	return false;
}
