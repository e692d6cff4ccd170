#include "finish/processes.h"

#include "base/files.h"
#include "base/text.h"
#include "base/wire.h"
#include "cpus.h"
#include "finish/scan.h"
#include "finish/short_threads.h"
#include "job.h"
#include "profile/launches.h"

void processes_fini(struct processes *processes)
{
	interner_fini(&processes->strings);
	free(processes->hosts.items);
	free(processes->all.items);
	map_fini(&processes->host_by_name);
}

static const char *fact(struct processes *processes, const struct raw_file *file, const char *name)
{
	return intern(&processes->strings, raw_fact(file, name));
}

static uint32_t host_of(struct processes *processes, const struct raw_file *file)
{
	// Containers on different machines may share a name, and have different clocks.
	const char *key = intern_format(&processes->strings, "%s/%s", raw_fact(file, "host"),
					raw_fact(file, "boot"));
	uint32_t *index = map_at(&processes->host_by_name, interned_key(key));
	if (*index != NONE)
		return *index;
	const char *cpu = raw_fact(file, "cpu");
	cpu += strspn(cpu, " ");
	const struct cpu_model *arm = starts_with(cpu, "MIDR ")
					      ? cpu_model_of(cpu_signature_of_midr(
							strtoull(cpu + strlen("MIDR "), NULL, 16)))
					      : NULL;
	cpu = arm ? arm->name : cpu;
	size_t length = strlen(cpu);
	while (length && cpu[length - 1] == ' ')
		length--;
	struct host host = {
		.name = fact(processes, file, "host"),
		.boot = fact(processes, file, "boot"),
		.cpu = intern_owned(&processes->strings, xstrndup(cpu, length)),
		.machine = fact(processes, file, "machine"),
		.kernel = fact(processes, file, "kernel"),
		.siblings = fact(processes, file, "siblings"),
		.vectors = fact(processes, file, "vectors"),
	};
	return *index = ARRAY_PUSH(&processes->hosts, host);
}

static const char *settings_of(struct processes *processes, const struct raw_file *file)
{
	AUTO_BUFFER struct buffer settings = {0};
	ARRAY_EACH(entry, &file->facts)
		if (strcmp(entry->name, "setting") == 0)
			buffer_format(&settings, "%s" SETTING_SEPARATOR, entry->value);
	return intern(&processes->strings, buffer_text(&settings));
}

void processes_add(struct processes *processes, uint32_t index, const char *name,
		   struct cursor *answer)
{
	struct file_totals totals;
	WIRE_TAKE(answer, &totals);
	AUTO_RAW_FILE struct raw_file only_facts = {.fd = -1};
	struct raw_file *file = &only_facts;
	for (uint64_t left = cursor_number(answer, answer->left); left; left--) {
		const char *key = wire_text(answer, &file->strings);
		ARRAY_PUSH(&file->facts, (struct raw_fact){key, wire_text(answer, &file->strings)});
	}

	ARRAY_EXTEND(&processes->all, index + 1);
	processes->all.items[index] = (struct process){
		.file = intern(&processes->strings, name),
		.file_size = totals.size,
		.damaged_bytes = totals.damaged_bytes,
		.truncated = totals.truncated,
		.is_from_summary = totals.is_from_summary,
		.described = file->facts.count > 0,
		.forked = raw_fact_number(file, "forked", 0),
		.selected = totals.threads > 0,
		.host = file->facts.count ? host_of(processes, file) : NONE,
		.pid = raw_fact_number(file, "pid", -1),
		.rank = raw_fact_number(file, "rank", -1),
		.size = raw_fact_number(file, "size", -1),
		.launch = fact(processes, file, "launch"),
		.recording = fact(processes, file, "recording"),
		.instance = fact(processes, file, "instance"),
		.program = fact(processes, file, "program"),
		.ranks = fact(processes, file, "ranks"),
		.executable = wire_text(answer, &processes->strings),
		.command = fact(processes, file, "command"),
		.settings = settings_of(processes, file),
		.rate_hz = raw_fact_number(file, "rate_hz", 0),
		.path_rate_hz = raw_fact_number(file, "path_rate_hz", 0),
		.delay_ms = raw_fact_number(file, "delay_ms", 0),
		.duration_ms = raw_fact_number(file, "duration_ms", 0),
		.paranoid = raw_fact_number(file, "paranoid", 2),
		.lacks_unwinder = *raw_fact(file, "missing"),
		.has_waits = raw_fact_number(file, "waits", 0),
		.has_messages = raw_fact_number(file, "messages", 0),
		.has_own_signals = raw_fact_number(file, "own_signals", 0),
		.first_pause_ms = raw_fact_number(file, "first_pause_ms", -1),
		.finalize_paused_ns = raw_fact_number(file, "finalize_paused_ns", -1),
		.is_short = totals.cpu_ns < SHORT_THREAD_TICKS * file_tick_ns(file),
		.thread_rows = totals.threads + totals.has_unseen_threads,
		.date_ns = (uint64_t)raw_fact_number(file, "date_ns", 0),
		.paused_ns = totals.paused_ns,
		.start_ns = totals.start_ns,
		.end_ns = totals.end_ns,
		.cpu_ns = totals.cpu_ns,
		.longest_thread_ns = totals.longest_thread_ns,
		.samples = totals.samples,
		.usage = totals.usage,
		.end = (enum raw_end)totals.end,
		.end_detail = totals.end_detail,
	};
}

bool processes_are_mixed(const struct processes *processes)
{
	const struct process *first = NULL;
	AUTO_MAP struct map owners = {0};
	ARRAY_EACH(process, &processes->all) {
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
			*owner = (uint32_t)(process - processes->all.items);
		if (processes->all.items[*owner].instance != process->instance ||
		    process->launch != first->launch || process->size != first->size)
			return true;
	}
	return false;
}
