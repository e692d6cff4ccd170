#include "profile/reader.h"

#include "profile/scan.h"
#include "profile/steps.h"

#define MAX_WEIGHT_NS (1ull << 62)

struct error *profile_check_format(const char *path)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	return TAKE(reader.error);
}

static void load_texts(struct profile_reader *reader, const struct row_schema *type,
		       string_list *texts)
{
	struct text_row db_row;
	EACH_ROW(db_row, reader, type, NULL)
	ARRAY_PUSH(texts, xstrdup(db_row.text));
}

static void load_code(struct profile_reader *reader, struct profile *profile)
{
	struct interner *strings = &profile->strings;
	struct module_row module;
	EACH_ROW(module, reader, &module_schema, strings)
	ARRAY_PUSH(&profile->modules, module.module);
	struct profile_unit unit;
	EACH_ROW(unit, reader, &unit_schema, strings)
	if (row_check(&scan, unit.module < profile->modules.count))
		ARRAY_PUSH(&profile->units, unit);
	struct profile_lambda lambda;
	EACH_ROW(lambda, reader, &lambda_schema, strings)
	if (row_check(&scan, lambda.module < profile->modules.count))
		ARRAY_PUSH(&profile->lambdas, lambda);
	struct profile_function function;
	EACH_ROW(function, reader, &function_schema, strings)
	if (row_check(&scan, function.module < profile->modules.count))
		ARRAY_PUSH(&profile->functions, function);
	struct profile_frame frame;
	EACH_ROW(frame, reader, &frame_schema, NULL)
	if (row_check(&scan, frame.function < profile->functions.count &&
				     (frame.outer == NONE || frame.outer < profile->frames.count)))
		ARRAY_PUSH(&profile->frames, frame);
	ARRAY_EACH(child, &profile->functions)
		if (child->parent != NONE && child->parent >= profile->functions.count)
			profile_reader_fail(reader, "a function's parent is missing");
}

static void load_event_totals(struct profile_reader *reader, struct profile *profile)
{
	struct profile_event event;
	EACH_ROW(event, reader, &event_schema, &profile->strings)
	ARRAY_PUSH(&profile->events, event);
	struct profile_event_total count;
	EACH_ROW(count, reader, &event_total_schema, NULL)
	{
		if (!row_check(&scan, count.event < profile->events.count &&
					      count.frame < profile->frames.count))
			return;
		profile->frames.items[count.frame].has_events = true;
		ARRAY_PUSH(&profile->event_totals, count);
	}
}

static void load_work(struct profile_reader *reader, const struct row_schema *type,
		      struct profile *profile, work_list *list)
{
	struct profile_work work;
	EACH_ROW(work, reader, type, &profile->strings)
	if (row_check(&scan, work.frame < profile->frames.count))
		ARRAY_PUSH(list, work);
}

static void load_counting(struct profile_reader *reader, struct profile *profile)
{
	struct profile_counting *counting = &profile->counting;
	EACH_ROW(*counting, reader, &counting_schema, &profile->strings)
	break;
	if (!counting->command)
		return;
	load_work(reader, &work_schema, profile, &counting->frames);
	load_work(reader, &loop_work_schema, profile, &counting->loops);
	struct warning_row warning;
	EACH_ROW(warning, reader, &counting_warning_schema, NULL)
	warning_advise(warning_add(&counting->warnings, warning.kind, "%s", warning.cause),
		       warning.remedy);
}

struct error *profile_load(const char *path, struct profile *profile)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	EACH_ROW(profile->summary, &reader, &run_schema, &profile->strings)
	break;
	load_texts(&reader, &setting_schema, &profile->settings);
	load_texts(&reader, &failure_schema, &profile->disassembly_failures);
	struct warning_row warning;
	EACH_ROW(warning, &reader, &warning_schema, NULL)
	warning_about(
		warning_advise(warning_add(&profile->warnings, warning.kind, "%s", warning.cause),
			       warning.remedy),
		warning.subject);
	load_code(&reader, profile);
	load_event_totals(&reader, profile);
	load_counting(&reader, profile);
	if (!profile->summary.width || !profile->frames.count)
		profile_reader_fail(&reader, "it describes no run");
	const struct profile_summary *summary = &profile->summary;
	if (summary->step_ns && (!summary->timeline_ns || summary->timeline_ns > MAX_WEIGHT_NS ||
				 summary->step_ns != steps_choose_ns(summary->timeline_ns)))
		profile_reader_fail(&reader, "its timeline makes no sense");
	return TAKE(reader.error);
}

struct error *profile_list_raw_files(const char *path, string_list *names, uint64_t *size)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	*size = 0;
	struct raw_file_row file;
	EACH_ROW(file, &reader, &raw_file_schema, NULL)
	{
		ARRAY_PUSH(names, xstrdup(file.name));
		*size += file.size;
	}
	return TAKE(reader.error);
}

static bool unpack_weights(struct cursor packed, uint32_t frames, weight_list *weights)
{
	ARRAY_EXTEND(weights, packed.left / 2 + 1);
	struct frame_weight *next = weights->items;
	for (uint64_t frame = 0; next && packed.left && !packed.failed;) {
		frame += cursor_number(&packed, NONE);
		*next++ = (struct frame_weight){(uint32_t)frame,
						cursor_number(&packed, MAX_WEIGHT_NS)};
		packed.failed |= frame >= frames;
	}
	weights->count = (uint32_t)(next - weights->items);
	return !packed.failed;
}

struct error *profile_each_thread(const char *path, const struct profile *profile,
				  thread_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	AUTO_ARRAY weight_list weights = {0};
	struct thread_row thread;
	EACH_ROW(thread, &reader, &thread_weights_schema, NULL)
	if (row_check(&scan, unpack_weights(thread.weights, profile->frames.count, &weights)))
		visit(&weights, thread.samples > 0, argument);
	return TAKE(reader.error);
}

struct error *profile_each_hotspot(const char *path, const struct profile *profile,
				   enum hotspot_kind kind, hotspot_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	double total_ns = profile_total_ns(profile);
	struct hotspot_row hotspot;
	EACH_ROW(hotspot, &reader, hotspot_schemas(kind), NULL)
	{
		bool sound = hotspot.frame < profile->frames.count &&
			     !hotspot.file == !hotspot.line && hotspot.self_ns &&
			     (double)hotspot.self_ns <= total_ns;
		for (int part = 0; part < MIX_PARTS; part++)
			sound &= hotspot.mix_ns[MIX_ALL] == UNKNOWN ||
				 hotspot.mix_ns[part] <= hotspot.mix_ns[MIX_ALL];
		if (row_check(&scan, sound))
			visit(&hotspot, argument);
	}
	return TAKE(reader.error);
}

struct error *profile_each_address(const char *path, const struct profile *profile,
				   address_visitor *visit, void *argument)
{
	AUTO_PROFILE_READER struct profile_reader reader = profile_reader_open(path);
	struct address_row address;
	EACH_ROW(address, &reader, &address_schema, NULL)
	if (row_check(&scan, address.frame < profile->frames.count))
		visit(&address, argument);
	return TAKE(reader.error);
}
