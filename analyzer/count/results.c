#include "count/results.h"

#include "base/files.h"
#include "base/text.h"

static const char *const status_reasons[COUNT_STATUSES] = {
	[COUNT_NOT_LOADED] = "the counting run did not load its library",
	[COUNT_TOO_LATE] = "its library was loaded in a way that counting cannot follow",
	[COUNT_NO_ROOM] = "there was no free memory near its code",
	[COUNT_NOT_WRITABLE] = "the system does not let its code be made writable",
	[COUNT_CODE_DIFFERS] = "something else had changed its code in memory",
	[COUNT_OTHER_BUILD] = "the counting run had another build of its library",
};

/** Add one process's report. False if these @size @bytes are none. */
static bool add_report(struct count_results *results, uint32_t counter_count, const char *bytes,
		       size_t size, int64_t *rank)
{
	struct count_result own;
	size_t samples_at = sizeof own + counter_count * sizeof(uint64_t);
	if (size < samples_at)
		return false;
	memcpy(&own, bytes, sizeof own);
	if (own.magic != COUNT_MAGIC ||
	    size != samples_at + own.sample_count * sizeof(struct count_sample))
		return false;
	for (uint32_t i = 0; i < own.sample_count; i++) {
		struct count_sample sample;
		memcpy(&sample, bytes + samples_at + i * sizeof sample, sizeof sample);
		uint32_t *count =
			map_at(&results->samples,
			       count_sample_key(sample.module, sample.kind, sample.address));
		*count = *count == NONE ? 1 : *count + 1;
	}
	results->lacks_samples |= own.lacks_samples || own.shares_counters || own.has_forks;
	results->has_forks |= own.has_forks;
	results->cpu_ns += own.cpu_ns;
	results->wall_ns = own.wall_ns > results->wall_ns ? own.wall_ns : results->wall_ns;
	for (uint32_t i = 0; i < counter_count; i++) {
		uint64_t count;
		memcpy(&count, bytes + sizeof own + i * sizeof count, sizeof count);
		results->counters[i] += count;
	}
	for (int module = 0; module < COUNT_MAX_MODULES; module++)
		if (own.statuses[module] > results->statuses[module] &&
		    own.statuses[module] < COUNT_STATUSES)
			results->statuses[module] = own.statuses[module];
	for (int map = 0; map < COUNT_MAX_MAPS; map++)
		results->footprint_bytes[map] += (double)own.granules[map] * COUNT_GRANULE_BYTES;
	if (own.shares_counters)
		results->shortfall = "some threads had no counters of their own";
	if (results->processes && own.vector_bytes != results->vector_bytes)
		results->shortfall =
			"the hosts' vectors differ in length, and the shortest was taken";
	if (!results->processes++ || own.vector_bytes < results->vector_bytes)
		results->vector_bytes = own.vector_bytes;
	results->threads += own.threads;
	results->exec_forks += own.exec_forks;
	*rank = own.rank;
	return true;
}

static void read_file(const char *folder, const char *name, size_t limit, struct buffer *content)
{
	AUTO_FREE char *path = xformat("%s/%s", folder, name);
	buffer_truncate(content, 0);
	error_free(file_read(path, limit, content));
}

struct error *count_results_read(struct count_results *results, struct counting *counting,
				 const char *folder)
{
	results->counters = xcalloc(counting->counter_count, sizeof(uint64_t));
	AUTO(string_list_fini) string_list names = {0};
	TRY(folder_list(folder, &names));
	AUTO_BUFFER struct buffer content = {0};
	AUTO_MAP struct map ranks = {0};
	ARRAY_EACH(name, &names) {
		if (!starts_with(*name, COUNT_RESULT_PREFIX))
			continue;
		read_file(folder, *name,
			  sizeof(struct count_result) + COUNT_MAX_COUNTERS * sizeof(uint64_t) +
				  COUNT_PROCESS_SAMPLES * sizeof(struct count_sample),
			  &content);
		int64_t rank;
		if (!add_report(results, counting->counter_count, buffer_text(&content),
				content.length, &rank))
			results->silent_processes++;
		else if (rank >= 0)
			*map_at(&ranks, (uint64_t)rank) = true;
	}
	results->ranks = (uint32_t)ranks.count;
	ARRAY_EACH(function, &counting->functions)
		if (!function->refusal)
			function->refusal = status_reasons[results->statuses[counting_module_of(
				counting, function->hot->module)]];
	read_file(folder, COUNT_ROOFS_FILE, sizeof results->roofs, &content);
	if (content.length == sizeof results->roofs)
		memcpy(&results->roofs, content.bytes, sizeof results->roofs);
	return NULL;
}

void count_results_fini(struct count_results *results)
{
	free(results->counters);
	map_fini(&results->samples);
}
