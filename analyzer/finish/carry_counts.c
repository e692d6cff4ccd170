#include "finish/carry_counts.h"

#include "base/text.h"
#include "profile/file_header.h"
#include "profile/reader.h"
#include "profile/writer.h"

#define DEBUG_DATA_CHANGED "its debug data has changed since it was counted"

struct carrier {
	const struct profile *earlier;
	struct profile profile;
	struct interner keys;
	struct map function_by_key;
	struct map frame_by_call; // from {function, outer frame}
	uint32_t *new_frames;     // by the earlier profile's frames; NONE until one is needed
	ARRAY(struct new_loop {
		uint32_t frame;
		uint64_t address;
	})
	loops;
};

static void carrier_fini(struct carrier *carrier)
{
	profile_fini(&carrier->profile);
	interner_fini(&carrier->keys);
	map_fini(&carrier->function_by_key);
	map_fini(&carrier->frame_by_call);
	free(carrier->new_frames);
	free(carrier->loops.items);
}

bool carry_counts_load(const char *run, struct profile *earlier)
{
	AUTO_FREE char *path = xformat("%s/" RUN_PROFILE, run);
	if (!file_is_profile(path))
		return false;
	struct error *error = profile_load(path, earlier);
	error_free(error);
	return !error && earlier->counting.command;
}

/** The module of the new profile that is the file @module, or NONE. */
static uint32_t find_module(const struct profile *profile, const struct profile_module *module)
{
	ARRAY_EACH(other, &profile->modules)
		if (strcmp(other->build_id, module->build_id) == 0 &&
		    strcmp(base_name(other->path), base_name(module->path)) == 0)
			return (uint32_t)(other - profile->modules.items);
	return NONE;
}

/** Code is known by its address, since its name depends on which symbols were found. */
static uint32_t *function_slot(struct carrier *carrier, const struct profile_function *function)
{
	AUTO_FREE char *key =
		function->size ? xformat("%u\n%llx", function->module,
					 (unsigned long long)function->address)
			       : xformat("%u\n%s\n%s\n%u\n%s", function->module, function->name,
					 function->file ? function->file : "", function->line,
					 function->unit ? function->unit : "");
	return map_at(&carrier->function_by_key, interner_number(&carrier->keys, key));
}

static void index_frames(struct carrier *carrier)
{
	const struct profile *profile = &carrier->profile;
	for (uint32_t id = 0; id < profile->frames.count; id++) {
		const struct profile_frame *frame = &profile->frames.items[id];
		uint32_t *function =
			function_slot(carrier, &profile->functions.items[frame->function]);
		*function = *function == NONE ? frame->function : *function;
		uint32_t *known =
			map_at(&carrier->frame_by_call, map_pair(*function, frame->outer));
		*known = *known == NONE ? id : *known;
	}
}

/** The new number of the earlier frame @id, or NONE. Counting adds frames that have no samples. */
static uint32_t carry_frame(struct carrier *carrier, uint32_t id)
{
	if (carrier->new_frames[id] != NONE)
		return carrier->new_frames[id];
	const struct profile *earlier = carrier->earlier;
	struct profile *profile = &carrier->profile;
	const struct profile_frame *frame = &earlier->frames.items[id];
	struct profile_function function = earlier->functions.items[frame->function];
	function.module = find_module(profile, &earlier->modules.items[function.module]);
	function.parent = NONE;
	uint32_t outer = frame->outer == NONE ? NONE : carry_frame(carrier, frame->outer);
	if (function.module == NONE || (outer == NONE && frame->outer != NONE))
		return NONE;
	uint32_t *number = function_slot(carrier, &function);
	if (*number == NONE)
		*number = ARRAY_PUSH(&profile->functions, function);
	uint32_t *own = map_at(&carrier->frame_by_call, map_pair(*number, outer));
	if (*own == NONE)
		*own = ARRAY_PUSH(&profile->frames,
				  (struct profile_frame){.function = *number,
							 .outer = outer,
							 .call_line = frame->call_line});
	return carrier->new_frames[id] = *own;
}

static uint32_t outermost_of(const struct profile *profile, uint32_t frame)
{
	return (uint32_t)(profile_outermost_frame(profile, &profile->frames.items[frame]) -
			  profile->frames.items);
}

/**
 * Counting gives a row to every frame of a function. One that has time and no row is known
 * from debug data that has turned up since, and its work is in the row of a frame around it.
 */
static void mark_new_frames(struct profile *profile)
{
	AUTO_FREE bool *has_row = xcalloc(profile->frames.count, sizeof *has_row);
	ARRAY_EACH(work, &profile->counting.frames)
		has_row[work->frame] = true;
	AUTO_FREE bool *is_split = xcalloc(profile->frames.count, sizeof *is_split);
	for (uint32_t id = 0; id < profile->frames.count; id++)
		is_split[outermost_of(profile, id)] |=
			profile->frames.items[id].self_ns && !has_row[id];
	ARRAY_EACH(work, &profile->counting.frames) {
		if (work->counted && is_split[outermost_of(profile, work->frame)]) {
			work->lacks_flops = work->lacks_bytes = true;
			work->reason = DEBUG_DATA_CHANGED;
		}
	}
}

static void note_loop(const struct hotspot_row *loop, void *argument)
{
	struct carrier *carrier = argument;
	ARRAY_PUSH(&carrier->loops, (struct new_loop){loop->frame, loop->address});
}

/** A loop is known by its address in its function. Which inlined call it is in may have changed. */
static void carry_loops(struct carrier *carrier)
{
	struct profile *profile = &carrier->profile;
	ARRAY_EACH(earlier, &carrier->earlier->counting.loops) {
		struct profile_work work = *earlier;
		if ((work.frame = carry_frame(carrier, work.frame)) == NONE)
			continue;
		ARRAY_EACH(loop, &carrier->loops)
			if (loop->address == work.address &&
			    outermost_of(profile, loop->frame) == outermost_of(profile, work.frame))
				work.frame = loop->frame;
		ARRAY_PUSH(&profile->counting.loops, work);
	}
}

struct error *carry_counts_store(const struct profile *earlier, const char *path)
{
	AUTO(carrier_fini) struct carrier carrier = {.earlier = earlier};
	struct profile *profile = &carrier.profile;
	TRY(profile_load(path, profile));
	TRY(profile_each_hotspot(path, profile, HOTSPOT_LOOP, note_loop, &carrier));
	uint32_t functions = profile->functions.count, frames = profile->frames.count;
	index_frames(&carrier);
	carrier.new_frames = xcalloc(earlier->frames.count, sizeof *carrier.new_frames);
	for (uint32_t id = 0; id < earlier->frames.count; id++)
		carrier.new_frames[id] = NONE;

	// The strings stay those of @earlier.
	struct profile_counting *counting = &profile->counting;
	*counting = earlier->counting;
	counting->frames = counting->loops = (work_list){0};
	counting->warnings = (warning_list){0};
	ARRAY_EACH(warning, &earlier->counting.warnings)
		warning_advise(
			warning_add(&counting->warnings, warning->kind, "%s", warning->cause),
			warning->remedy);
	ARRAY_EACH(db_row, &earlier->counting.frames) {
		struct profile_work work = *db_row;
		if ((work.frame = carry_frame(&carrier, work.frame)) != NONE)
			ARRAY_PUSH(&counting->frames, work);
	}
	carry_loops(&carrier);
	mark_new_frames(profile);
	return profile_store_counting(path, profile, functions, frames);
}
