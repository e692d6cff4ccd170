#include "count/plan_file.h"

#include "base/files.h"
#include "base/text.h"

#include <stdio.h>

static struct count_array add_array(struct buffer *file, const void *items, size_t count,
				    size_t size)
{
	buffer_add_bytes(file, (const char[8]){0}, -file->length % 8);
	struct count_array array = {file->length, count};
	if (count)
		buffer_add_bytes(file, items, count * size);
	return array;
}

#define ADD_ARRAY(file, array) add_array(file, (array).items, (array).count, sizeof *(array).items)

static int compare_patches(const void *a, const void *b)
{
	const struct count_patch *left = a, *right = b;
	return ORDER(left->address, right->address);
}

static int compare_puns(const void *a, const void *b)
{
	const struct count_pun *left = a, *right = b;
	return ORDER(right->address, left->address);
}

struct error *plan_file_write(const struct counting *counting, const struct recorded_job *job,
			      bool wants_roofs, const char *path)
{
	const struct buffer *cpus = &job->cpus;
	AUTO_FREE struct count_plan *plan = xcalloc(1, sizeof *plan);
	AUTO_BUFFER struct buffer file = {0};
	buffer_add_bytes(&file, plan, sizeof *plan);
	ARRAY_EACH(planned, &counting->modules) {
		const struct resolver_module *module =
			&counting->resolver.modules.items[planned->module];
		struct count_module *entry = &plan->modules[plan->module_count++];
		snprintf(entry->name, sizeof entry->name, "%s", base_name(module->recorded.path));
		snprintf(entry->build_id, sizeof entry->build_id, "%.40s",
			 module->recorded.build_id);
		entry->file_size = module->recorded.file_size;
		entry->modified_s = module->recorded.modified_ns / 1000000000u;
		entry->is_program =
			module_is_program(&counting->profile->modules.items[planned->module]);
		entry->has_hook =
			module->binary.elf && binary_imports(&module->binary, "__gmon_start__");
		entry->code =
			add_array(&file, planned->out.code.bytes, planned->out.code.length, 1);
		entry->fixups = ADD_ARRAY(&file, planned->out.fixups);
		ARRAY_SORT(&planned->out.patches, compare_patches);
		ARRAY_SORT(&planned->out.puns, compare_puns);
		entry->puns = ADD_ARRAY(&file, planned->out.puns);
		entry->stub_pages = ADD_ARRAY(&file, planned->out.stub_pages);
		entry->patches = ADD_ARRAY(&file, planned->out.patches);
		entry->origins = ADD_ARRAY(&file, planned->out.origins);
	}
	plan->magic = COUNT_MAGIC;
	plan->size = file.length;
	plan->counter_count = counting->counter_count;
	plan->map_count = counting->map_count;
	plan->sample_period_ns = job->sample_period_ns;
	plan->roof_threads = wants_roofs ? job->roof_threads : 0;
	memcpy(plan->roof_cpus, buffer_text(cpus),
	       cpus->length < sizeof plan->roof_cpus ? cpus->length : sizeof plan->roof_cpus);
	memcpy(file.bytes, plan, sizeof *plan);
	return file_write(path, &file);
}
