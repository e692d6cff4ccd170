#include "compare/match/match.h"

#include "base/text.h"
#include "compare/match/identity.h"
#include "compare/match/lines.h"
#include "compare/match/modules.h"
#include "compare/match/twins.h"
#include "names/cxx.h"
#include "names/demangle.h"
#include "names/labels.h"

// With --inline auto, a function that has this share of any run's time without being inlined also
// gets the time of its inlined copies, in every run.
#define OWN_ROW_SHARE 0.005

/** One source function, at the index of its root entity. */
struct group {
	const struct entity *best; // the entity whose name the row shows
	const char *module;        // NULL if its entities' modules have different names
	bool has_own_row;
	struct line_set *regions; // by run; NULL without regions
	bool lacks_lines;
	enum alignment alignment;
};

struct matcher {
	struct match *match;
	const struct match_options *options;
	struct entities entities;
	struct group *groups;
	struct map row_by_part; // from {group, the region's position or NONE}
};

static struct group *group_of(struct matcher *matcher, const struct entity *entity)
{
	struct entities *entities = &matcher->entities;
	return &matcher->groups[entity_root(entities, entity_index(entities, entity))];
}

static const struct entity *frame_entity(const struct matcher *matcher, uint32_t run,
					 const struct profile_frame *frame)
{
	return &matcher->entities.all.items[matcher->entities.first[run] + frame->function];
}

/** The name to show. A lambda is shown by its file and line, not by a compiler's number. */
static const char *display_name(const struct entity *entity)
{
	const char *signature = entity->function->signature;
	const char *name = entity->source.name;
	// A legacy Rust symbol lacks the generic arguments, and a new C++ one may defeat the
	// demangler.
	bool is_vague = name && (starts_with_any(name, "_Z _R") ||
				 (entity->source.rust && entity->source.serial && signature &&
				  ends_with(signature, ">")));
	if (signature && (is_vague || strstr(signature, LAMBDA_MARK)))
		return signature;
	return entity->source.name ? entity->source.name : entity->function->name;
}

/** The source file of a static function according to the symbol table, or NULL. */
static const char *local_unit(const struct entity *entity)
{
	const struct profile_function *function = entity->function;
	return function->local && function->unit ? base_name(function->unit) : NULL;
}

/** How well @entity would name its group's row. Lower is better. */
static int naming_rank(const struct entity *entity)
{
	const struct profile_function *function = entity->function;
	const char *name = entity->source.name;
	bool qualified = name && entity->source.fortran && strchr(name, ':');
	bool known_c = function->language == LANGUAGE_C && function->signature;
	bool is_vague = name && (starts_with_any(name, "_Z _R") || entity->source.scope_is_guess ||
				 (entity->source.rust && entity->source.serial));
	return 256 * !!(entity->source.reasons & MERGE_ENTRY) + 128 * !name + 64 * !known_c +
	       32 * !(entity->source.fortran && !entity->source.hostless) + 16 * !qualified +
	       8 * is_vague +
	       4 * (display_name(entity) != function->signature && name &&
		    cxx_mentions_lambda(name)) +
	       2 * (function->name == function->signature && function->language == LANGUAGE_CXX) +
	       (entity->source.region || !entity->file);
}

/** Ties are broken on everything that a row shows, so that the order of the runs cannot matter. */
static bool names_better(const struct entity *a, const struct entity *b)
{
	const int orders[] = {
		ORDER(naming_rank(a), naming_rank(b)),
		strcmp(display_name(a), display_name(b)),
		compare_optional(a->file, b->file),
		ORDER(a->function->line, b->function->line),
		strcmp(a->home, b->home),
		strcmp(a->function->name, b->function->name),
		compare_optional(local_unit(a), local_unit(b)),
		ORDER(a->function->address, b->function->address),
	};
	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i] < 0;
	return false;
}

static uint32_t region_line(const struct entity *entity)
{
	return entity->source.region_line ? entity->source.region_line : entity->function->line;
}

static void note_region(struct matcher *matcher, const struct entity *entity)
{
	struct group *group = group_of(matcher, entity);
	if (!group->regions)
		group->regions = xcalloc(matcher->entities.run_count, sizeof *group->regions);
	struct line_set *set = &group->regions[entity->run];
	set->partial = matcher->entities.inputs[entity->run].table;
	if (region_line(entity))
		line_set_add(set, region_line(entity));
	else
		group->lacks_lines = true;
}

static void form_groups(struct matcher *matcher)
{
	struct entities *entities = &matcher->entities;
	matcher->groups = xcalloc(entities->all.count, sizeof *matcher->groups);
	ARRAY_EACH(entity, &entities->all) {
		struct group *group = group_of(matcher, entity);
		const char *module = intern(entities->strings,
					    profile_module_name(entity_module(entities, entity)));
		group->module = !group->best || group->module == module ? module : NULL;
		if (!group->best || names_better(entity, group->best))
			group->best = entity;
		if (entity->source.region && matcher->options->mode == MATCH_SOURCE)
			note_region(matcher, entity);
	}
	for (struct group *group = matcher->groups; group < matcher->groups + entities->all.count;
	     group++)
		if (group->regions && !group->lacks_lines)
			group->alignment = lines_align(group->regions, entities->run_count);
}

static void mark_own_rows(struct matcher *matcher, uint32_t run)
{
	const struct profile *profile = matcher->entities.inputs[run].profile;
	AUTO_FREE double *own_ns = xcalloc(matcher->entities.all.count, sizeof *own_ns);
	double total_ns = profile_total_ns(profile);
	ARRAY_EACH(frame, &profile->frames) {
		const struct entity *outermost =
			frame_entity(matcher, run, profile_outermost_frame(profile, frame));
		struct group *group = group_of(matcher, outermost);
		if (outermost->source.region || !frame->self_ns)
			continue;
		own_ns[group - matcher->groups] += (double)frame->self_ns;
		group->has_own_row |= own_ns[group - matcher->groups] >= OWN_ROW_SHARE * total_ns;
	}
}

/** The time of folded code may be that of any twin, so each keeps the time of its inlined copies.
 */
static void share_own_rows(struct matcher *matcher, const twin_pair_list *twins)
{
	const struct entity *all = matcher->entities.all.items;
	AUTO_ARRAY index_list sharing = {0};
	ARRAY_EACH(pair, twins)
		if (group_of(matcher, &all[pair->first])->has_own_row)
			ARRAY_PUSH(&sharing, pair->second);
	ARRAY_EACH(index, &sharing)
		group_of(matcher, &all[*index])->has_own_row = true;
}

static struct match_row new_row(struct matcher *matcher, const struct entity *entity, uint32_t part)
{
	struct interner *strings = &matcher->match->strings;
	const struct group *group = group_of(matcher, entity);
	const struct entity *best = group->best;
	struct match_row row = {
		.name = intern(strings, display_name(best)),
		.module = group->module ? group->module : best->module,
		.file = best->file,
		.line = best->file ? best->function->line : 0,
		.is_own = module_is_own(entity_module(&matcher->entities, best)),
	};
	if (matcher->options->mode == MATCH_SYMBOL)
		row.name = intern_owned(strings, demangle(best->function->name));
	// Stripped functions are named MODULE+OFFSET, where the main executable is `binary`.
	if (best->function->kind == FUNCTION_STRIPPED && strrchr(row.name, '+'))
		row.name =
			intern_format(strings, "%s%s",
				      profile_module_name(entity_module(&matcher->entities, best)),
				      strrchr(row.name, '+'));
	if (is_one_of(row.name, strlen(row.name), NAME_UNSAMPLED " " NAME_UNKNOWN_KERNEL))
		row.kind = ROW_UNOBSERVED;
	if (!row.file)
		row.file = intern(strings, local_unit(best));
	const char *table = matcher->entities.inputs[best->run].table;
	row.key = intern_format(strings, "%s\n%s\n%llx\n%u", best->home,
				table ? table : entity_module(&matcher->entities, best)->build_id,
				(unsigned long long)best->function->address, part);
	return row;
}

/** Label a region's row. If the runs give the region different lines, the lowest is shown. */
static void name_region(struct matcher *matcher, const struct entity *entity, bool folded,
			bool fresh, struct match_row *row)
{
	struct interner *strings = &matcher->match->strings;
	const struct entity *best = group_of(matcher, entity)->best;
	const char *parent = best->source.name ? display_name(best) : NULL;
	if (folded) {
		if (parent) {
			row->name = intern_owned(strings, label_of_all_regions(parent));
			row->kind = ROW_ALL_REGIONS;
		}
		if (best->source.region)
			row->line = 0;
		return;
	}
	const char *file = entity->file ? entity->file : best->file;
	uint32_t line = region_line(entity);
	if (!fresh &&
	    (row->line < line || (row->line == line && compare_optional(row->file, file) >= 0)))
		return;
	row->file = file;
	row->line = line;
	row->kind = ROW_REGION;
	row->name = intern_owned(strings, label_of_region(parent, file, line));
}

static uint32_t row_of(struct matcher *matcher, const struct entity *entity)
{
	const struct group *group = group_of(matcher, entity);
	bool region = entity->source.region && group->regions;
	bool folded = group->alignment == ALIGN_NONE;
	uint32_t part = !region  ? NONE
			: folded ? NONE - 1
				 : line_position(&group->regions[entity->run], group->alignment,
						 region_line(entity));
	uint32_t *index =
		map_at(&matcher->row_by_part, map_pair((uint32_t)(group - matcher->groups), part));
	bool fresh = *index == NONE;
	if (fresh)
		*index = ARRAY_PUSH(&matcher->match->rows, new_row(matcher, entity, part));
	if (region && *index >= matcher->match->timed_rows)
		name_region(matcher, entity, folded, fresh, &matcher->match->rows.items[*index]);
	return *index;
}

/** Whether @entity keeps the time of its inlined copies. */
static bool keeps_time(struct matcher *matcher, const struct entity *entity,
		       enum inline_mode inlining)
{
	// Clang inlines a region's body into the wrapper that the runtime calls. It may inline a
	// `target` region, whose name has its line, into the function that it was written in.
	if (entity->source.region)
		return entity->source.region_line;
	return inlining == INLINE_ALL || group_of(matcher, entity)->has_own_row;
}

static struct placement place(struct matcher *matcher, uint32_t run,
			      const struct profile_frame *frame)
{
	const struct profile *profile = matcher->entities.inputs[run].profile;
	enum inline_mode inlining =
		matcher->options->mode == MATCH_SYMBOL ? INLINE_NONE : matcher->options->inlining;
	for (;; frame = &profile->frames.items[frame->outer]) {
		const struct entity *entity = frame_entity(matcher, run, frame);
		bool inlined = frame->outer != NONE;
		if (inlined && (inlining == INLINE_NONE || !keeps_time(matcher, entity, inlining)))
			continue;
		unsigned reasons =
			matcher->options->mode == MATCH_SOURCE ? entity->source.reasons : 0;
		uint32_t row = row_of(matcher, entity);
		return (struct placement){.row = row,
					  .any_row = row,
					  .function = frame->function,
					  .reasons = inlined ? MERGE_INLINED : reasons};
	}
}

void match_init(struct match *match, const struct match_input *inputs, size_t count,
		const struct match_options *options)
{
	*match = (struct match){.placements = xcalloc(count, sizeof(struct placement *)),
				.run_count = count};
	struct matcher matcher = {.match = match, .options = options};
	entities_init(&matcher.entities, inputs, count, &match->strings);
	modules_name(&matcher.entities, options->mode);
	entities_find_homes(&matcher.entities);
	if (options->mode == MATCH_SOURCE)
		identity_join_by_source(&matcher.entities);
	else
		identity_join_by_symbol(&matcher.entities);
	form_groups(&matcher);
	for (uint32_t run = 0; run < count; run++)
		mark_own_rows(&matcher, run);
	AUTO_ARRAY twin_pair_list twins = {0};
	twins_list(&matcher.entities, &twins);
	share_own_rows(&matcher, &twins);

	for (uint32_t run = 0; run < count; run++) {
		const struct profile *profile = inputs[run].profile;
		struct placement *placements = xcalloc(profile->frames.count, sizeof *placements);
		for (uint32_t i = 0; i < profile->frames.count; i++) {
			const struct profile_frame *frame = &profile->frames.items[i];
			placements[i] = frame->self_ns || frame->has_events || inputs[run].table
						? place(&matcher, run, frame)
						: (struct placement){.row = NONE};
		}
		match->placements[run] = placements;
	}
	match->timed_rows = match->rows.count;
	for (uint32_t run = 0; run < count; run++) {
		const struct profile *profile = inputs[run].profile;
		for (uint32_t i = 0; i < profile->frames.count; i++)
			if (match->placements[run][i].row == NONE)
				match->placements[run][i].any_row =
					place(&matcher, run, &profile->frames.items[i]).row;
	}
	// From here on, the pairs are of rows.
	ARRAY_EACH(pair, &twins) {
		pair->first = row_of(&matcher, &matcher.entities.all.items[pair->first]);
		pair->second = row_of(&matcher, &matcher.entities.all.items[pair->second]);
	}
	twins_merge_rows(match, inputs, &twins);

	for (uint32_t i = 0; i < matcher.entities.all.count; i++) {
		for (size_t run = 0; matcher.groups[i].regions && run < count; run++)
			free(matcher.groups[i].regions[run].lines.items);
		free(matcher.groups[i].regions);
	}
	free(matcher.groups);
	map_fini(&matcher.row_by_part);
	entities_fini(&matcher.entities);
}

void match_fini(struct match *match)
{
	for (size_t run = 0; run < match->run_count; run++)
		free(match->placements[run]);
	free(match->placements);
	free(match->rows.items);
	interner_fini(&match->strings);
}

uint32_t match_frame_rows(const struct placement *placements, const struct profile *profile,
			  uint32_t frame, uint32_t rows[MAX_FRAME_ROWS])
{
	uint32_t count = 0;
	for (; frame != NONE && count < MAX_FRAME_ROWS; frame = profile->frames.items[frame].outer)
		if (!count || rows[count - 1] != placements[frame].any_row)
			rows[count++] = placements[frame].any_row;
	return count;
}
