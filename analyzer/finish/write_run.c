#include "finish/write_run.h"

#include "base/text.h"
#include "code/annotate.h"
#include "finish/tick_aliasing.h"
#include "finish/wall_time.h"
#include "finish/write_messages.h"
#include "job.h"
#include "names/programs.h"
#include "symbols/debuginfod.h"
#include "symbols/relatives.h"

#include <time.h>

#define MAX_SETTINGS 200

// A program of the system, such as the Python that plots a solver's results, must have this many
// times the time of the user's own to be taken for the main one. A file tool never is.
#define SYSTEM_PROGRAM_HANDICAP 10

static void mark_main_binary(struct profile_builder *builder)
{
	struct profile_module *best = NULL;
	bool best_is_tool = true;
	double best_ns = 0;
	ARRAY_EACH(program_ns, &builder->program_ns) {
		struct profile_module *module =
			&builder->profile->modules.items[program_ns - builder->program_ns.items];
		bool is_tool = program_is_file_tool(module->path);
		double weight_ns = (double)*program_ns /
				   (path_is_system(module->path) ? SYSTEM_PROGRAM_HANDICAP : 1);
		if (!*program_ns || (is_tool == best_is_tool ? weight_ns <= best_ns : is_tool))
			continue;
		best = module;
		best_is_tool = is_tool;
		best_ns = weight_ns;
	}
	if (best)
		best->kind = MODULE_BINARY;
}

static bool check_missing_files(struct profile_builder *builder)
{
	struct profile *profile = builder->profile;
	AUTO_FREE uint64_t *module_ns = xcalloc(profile->modules.count, sizeof *module_ns);
	ARRAY_EACH(frame, &profile->frames)
		module_ns[profile->functions.items[frame->function].module] += frame->self_ns;

	bool all_found = true;
	for (uint32_t index = 0; index < profile->modules.count; index++) {
		const struct profile_module *module = &profile->modules.items[index];
		if (!builder->resolver.modules.items[index].missing || module->kind == MODULE_VDSO)
			continue;
		all_found = false;
		struct warning *warning = warning_add(
			&profile->warnings, "missing_binary",
			"%s is gone, damaged, or no longer the file that ran, so %.1f%% of the "
			"time is unknown_function.",
			module->path, 100.0 * (double)module_ns[index] / (double)builder->total_ns);
		warning_about(warning, module->path);
		warning_advise(warning, "Put that file back, or go to a host that has it, and run "
					"`crossprof finish` again.");
	}
	return all_found;
}

static void describe_modules(struct profile_builder *builder)
{
	struct profile *profile = builder->profile;
	for (uint32_t id = 0; id < profile->modules.count; id++) {
		struct profile_module *module = &profile->modules.items[id];
		const struct binary *binary = &builder->resolver.modules.items[id].binary;
		AUTO_FREE char *comment = binary->elf ? binary_comment(binary) : NULL;
		module->comment = intern(&profile->strings, comment);
		if (module->kind == MODULE_KERNEL)
			module->build_id = "";
	}
}

static void write_addresses(struct profile_builder *builder)
{
	AUTO_MAP struct map files = {0};
	for (uint32_t id = 0; id < builder->resolver.addresses.count; id++) {
		const struct address *address = &builder->resolver.addresses.items[id];
		uint32_t *file = address->file ? map_at(&files, interned_key(address->file)) : NULL;
		if (file && *file == NONE) {
			*file = (uint32_t)files.count - 1;
			profile_write_file(builder->writer, &(struct file_row){address->file});
		}
		// Kernel addresses would give away the host's layout to whoever is sent the
		// profile.
		uint32_t module = resolver_outermost(&builder->resolver, id)->module;
		bool shown = builder->profile->modules.items[module].kind != MODULE_KERNEL;
		profile_write_address(builder->writer,
				      &(struct address_row){.frame = address->frame,
							    .value = shown ? address->value : 0,
							    .file = file ? *file : NONE,
							    .line = address->line,
							    .self_ns = address->self_ns,
							    .subnormal_ns = address->subnormal_ns});
	}
	ARRAY_EACH(function, &builder->profile->functions)
		if (!function->size ||
		    builder->profile->modules.items[function->module].kind == MODULE_KERNEL)
			function->address = function->size = 0;
}

static void write_paths_and_code(struct profile_builder *builder, const struct manifest *manifest)
{
	AUTO_ARRAY ARRAY(struct path_row) nodes = {0};
	ARRAY_EACH(node, &builder->paths.nodes)
		ARRAY_PUSH(&nodes, (struct path_row){node->parent, node->address, node->self_ns});
	ARRAY_EACH(node, &nodes)
		profile_write_path(builder->writer, node);
	ARRAY_EACH(node, &builder->waits.nodes)
		profile_write_wait(builder->writer,
				   &(struct path_row){node->parent, node->address, node->self_ns});
	annotate_write(&builder->resolver, nodes.items, nodes.count, &manifest->remark_folders,
		       builder->writer);
}

static void write_hosts(struct profile_builder *builder)
{
	struct profile_summary *summary = &builder->profile->summary;
	AUTO(string_list_fini) string_list cpus = {0};
	for (uint32_t id = 0; id < builder->processes->hosts.count; id++) {
		const struct host *host = &builder->processes->hosts.items[id];
		if (!host->end_ns)
			continue;
		profile_write_host(builder->writer, &(struct host_row){.id = id,
								       .name = host->name,
								       .cpu = host->cpu,
								       .machine = host->machine,
								       .kernel = host->kernel,
								       .siblings = host->siblings});
		bool is_alike =
			!summary->hosts || compare_optional(summary->vectors, host->vectors) == 0;
		summary->vectors = is_alike && *host->vectors
					   ? intern(&builder->profile->strings, host->vectors)
					   : NULL;
		summary->hosts++;
		uint64_t workers;
		summary->width += width_value(&builder->widths[id], &workers);
		summary->workers += workers;
		if (*host->cpu)
			string_list_add_once(&cpus, xstrdup(host->cpu));
	}
	summary->width += !summary->width;
	summary->workers += !summary->workers;

	struct buffer text = {0};
	ARRAY_EACH(cpu, &cpus) {
		buffer_separate(&text, "; ");
		buffer_add(&text, *cpu);
	}
	summary->cpu = intern_owned(&builder->profile->strings, buffer_take(&text));
}

static void list_settings(struct profile_builder *builder)
{
	string_list *settings = &builder->profile->settings;
	const char *previous = NULL;
	ARRAY_EACH(selected, &builder->selected) {
		if (selected->process->settings == previous || settings->count >= MAX_SETTINGS)
			continue;
		AUTO_FREE char *copy = xstrdup(previous = selected->process->settings);
		for (char *rest = copy; rest && *rest && settings->count < MAX_SETTINGS;)
			string_list_add_once(settings, xstrdup(strsep(&rest, SETTING_SEPARATOR)));
	}
	string_list_sort(settings);
}

/** A description of the part of the job that was measured. It is empty if all of it was. */
static char *describe_selection(const struct processes *processes, const struct process *process)
{
	struct buffer text = {0};
	if (*process->ranks)
		buffer_format(&text, "rank%s %s",
			      process->ranks[count_digits(process->ranks)] ? "s" : "",
			      process->ranks);
	if (process->delay_ms) {
		buffer_separate(&text, " ");
		buffer_format(&text, "after %.10g s", (double)process->delay_ms / 1e3);
	}
	if (process->duration_ms) {
		buffer_separate(&text, " ");
		buffer_format(&text, "for %.10g s", (double)process->duration_ms / 1e3);
	}
	if (processes->paused && !process->delay_ms && !process->duration_ms) {
		buffer_separate(&text, " ");
		buffer_add(&text, "where MPI_Pcontrol was on");
	}
	return buffer_take(&text);
}

static void sum_usage(struct profile_builder *builder)
{
	struct profile_summary *summary = &builder->profile->summary;
	bool is_known = false;
	ARRAY_EACH(selected, &builder->selected) {
		const struct raw_usage *usage = &selected->process->usage;
		if (!usage->page_size)
			continue;
		is_known = true;
		summary->page_faults += usage->page_faults;
		summary->system_ns += usage->system_ns;
		uint64_t pages = usage->peak_bytes / usage->page_size;
		if (pages && usage->page_faults > pages)
			summary->repeated_faults += usage->page_faults - pages;
		if (usage->peak_bytes > summary->peak_memory_bytes)
			summary->peak_memory_bytes = usage->peak_bytes;
	}
	if (!is_known)
		summary->page_faults = summary->repeated_faults = summary->system_ns = UNKNOWN;
	if (!summary->peak_memory_bytes)
		summary->peak_memory_bytes = UNKNOWN;
}

static void fill_summary(struct profile_builder *builder, const struct manifest *manifest,
			 const struct completeness *completeness)
{
	struct profile_summary *summary = &builder->profile->summary;
	struct interner *strings = &builder->profile->strings;
	const struct process *first = NULL;
	ARRAY_EACH(selected, &builder->selected)
		if (!first || (selected->process->date_ns &&
			       (!first->date_ns || selected->process->date_ns < first->date_ns)))
			first = selected->process;
	if (!first)
		return;
	char date[32] = "";
	struct tm fields;
	if (first->date_ns && gmtime_r(&(time_t){(time_t)(first->date_ns / 1000000000u)}, &fields))
		strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &fields);
	summary->command = intern(strings, manifest->command ? manifest->command : first->command);
	summary->date = intern(strings, date);
	summary->date_ns = first->date_ns;
	summary->recorder = CROSSPROF_VERSION;
	summary->selection = intern_owned(strings, describe_selection(builder->processes, first));
	summary->ranks = completeness->ranks;
	summary->complete = completeness->complete;
	summary->has_waits = first->has_waits;
	summary->rate_hz = (uint64_t)first->rate_hz;
	summary->path_rate_hz = (uint64_t)first->path_rate_hz;
	period_sums_store(&builder->periods, summary);
	summary->status = manifest->ended ? (uint64_t)manifest->status : UNKNOWN;
}

bool write_run(struct profile_builder *builder, const struct manifest *manifest,
	       const struct completeness *completeness)
{
	struct profile *profile = builder->profile;
	mark_main_binary(builder);
	write_messages(builder);
	relatives_add(&builder->resolver);
	paths_find_parents(&builder->paths, &builder->resolver);
	resolver_list_sources(&builder->resolver);
	list_settings(builder);

	engines_describe(&builder->engines, profile);
	bool all_found = check_missing_files(builder);
	unsampled_warn(builder->gap_ns, builder->total_ns, &profile->warnings);

	event_totals_store(&builder->event_totals, profile);
	write_paths_and_code(builder, manifest);
	step_sums_write(&builder->steps, &builder->axis, profile, builder->writer);
	describe_modules(builder);
	write_addresses(builder);
	write_hosts(builder);
	profile->summary.wall_ns = wall_time_ns(builder->processes, manifest);
	fill_summary(builder, manifest, completeness);
	sum_usage(builder);
	tick_aliasing_warn(builder);
	debuginfod_warn(&profile->warnings);
	ARRAY_EACH(process, &builder->processes->all)
		profile_write_raw_file(builder->writer,
				       &(struct raw_file_row){process->file, process->file_size});
	return all_found;
}
