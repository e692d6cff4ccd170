#include "findings/advice.h"

#include "base/text.h"
#include "findings/causes.h"
#include "measures/limit.h"
#include "names/callees.h"
#include "names/libraries.h"
#include "names/producer.h"

#include <math.h>

#define COLD_SHARE_OF_WALL 0.005 // A place with less time than this is not named.
#define MOST_NAMED 3
#define LIKE_SHARE 0.07 // Times that differ by less than this are alike.
#define TARGET_FLAGS "-march= -mcpu="

/** The places in one variant that have one cause and remedy. */
struct advice {
	struct finding finding;
	double detail_s; // the time of the place that gave the finding's detail
};

/** Gathers the search's variant's advice of one kind. */
struct adviser {
	struct search *search;
	struct remedy_setting setting;
	ARRAY(struct advice) all;
};

static struct adviser adviser_begin(struct search *search)
{
	const struct profile *profile =
		&variant_run(search->table->variants, search->variant)->profile;
	const char *vectors = profile->summary.vectors;
	struct adviser adviser = {.search = search};
	adviser.setting.is_arm = vectors && is_one_of(vectors, strlen(vectors), "neon sve");
	ARRAY_EACH(module, &profile->modules)
		adviser.setting.has_openmp |= library_is_openmp(base_name(module->path));
	return adviser;
}

/** Offer the advice that is clear, and free the rest. */
static void adviser_end(struct adviser *adviser)
{
	struct search *search = adviser->search;
	ARRAY_EACH(advice, &adviser->all) {
		struct finding *finding = &advice->finding;
		if (search_is_clear(search, search->variant, finding->stake_s, 0))
			search_offer(search,
				     intern_format(&search->strings, "%s/%s", finding->cause->key,
						   finding->remedy.text),
				     *finding);
		else
			finding_fini(finding);
	}
	free(adviser->all.items);
}

static void use_compiler(struct adviser *adviser, const char *producer, bool is_fortran)
{
	adviser->setting.producer = producer;
	adviser->setting.is_fortran = is_fortran;
}

static struct advice *advice_for(struct adviser *adviser, enum cause cause, struct remedy remedy)
{
	ARRAY_EACH(advice, &adviser->all)
		if (advice->finding.cause == &cause_table[cause] &&
		    strcmp(advice->finding.remedy.text, remedy.text) == 0) {
			remedy_fini(&remedy);
			return advice;
		}
	struct finding finding = {.cause = &cause_table[cause],
				  .remedy = remedy,
				  .variant =
					  search_name(adviser->search, adviser->search->variant)};
	uint32_t index = ARRAY_PUSH(&adviser->all, (struct advice){.finding = finding});
	return &adviser->all.items[index];
}

/** Note that @place has @cause, if it is hot code of the user's own. @detail may be NULL. */
static void advise(struct adviser *adviser, enum cause cause, struct finding_place place,
		   const char *detail)
{
	const struct search *search = adviser->search;
	if (!(place.time_s >=
	      COLD_SHARE_OF_WALL * search->table->outcomes[search->variant].wall_s) ||
	    (place.row && !place.row->id.is_own))
		return;
	struct remedy remedy = cause_remedy(cause, &adviser->setting);
	if (!remedy.text)
		return;
	struct advice *advice = advice_for(adviser, cause, remedy);
	advice->finding.stake_s += place.time_s;
	finding_add_place(&advice->finding, place);
	if (detail && place.time_s > advice->detail_s) {
		free(advice->finding.detail);
		advice->finding.detail = printable(detail);
		advice->detail_s = place.time_s;
	}
}

static bool is_bound_by_memory(const struct search *search, const struct hotspot_cell *cell)
{
	return rates_of(search->table, search->variant, &cell->work, cell->time_s).limit ==
	       LIMIT_MEMORY;
}

static void advise_on_loop(struct adviser *adviser, const struct hotspot *loop)
{
	const struct hotspots *loops = &adviser->search->measures->loops;
	const struct hotspot_cell *cell = &loop->cells[adviser->search->variant];
	enum cause cause = cause_of_loop(loops, cell);
	// These two causes have kinds of their own.
	if (cause == CAUSE_UNOPTIMISED || cause == CAUSE_NOT_INLINED ||
	    is_bound_by_memory(adviser->search, cell))
		return;
	struct finding_place place = {loop->name, loop->row, cell->time_s};
	const struct hot_call *heaviest = NULL;
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		place.time_s += cause == CAUSE_SCALAR_MATHS ? call->time_s : 0;
		heaviest = !heaviest || call->time_s > heaviest->time_s ? call : heaviest;
	}
	const char *flag = producer_flag(cell->producer,
					 cause == CAUSE_LEVEL ? "-O" : "-fno-tree- -fno-vectorize");
	AUTO_FREE char *own_flag = !*flag && cause == CAUSE_LEVEL
					   ? xstrdup("this level of optimisation")
					   : xstrndup(flag, strcspn(flag, " "));
	use_compiler(adviser, cell->producer, cell->is_fortran);
	advise(adviser, cause, place, heaviest ? heaviest->callee : own_flag);
}

void find_not_vectorised(struct search *search)
{
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(loop, &search->measures->loops.all)
		advise_on_loop(&adviser, loop);
	adviser_end(&adviser);
}

void find_not_optimised(struct search *search)
{
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(code, &search->measures->code.all) {
		const struct hotspot_cell *cell = &code->cells[search->variant];
		if (!code->row || !cell->build_id || !code_is_unoptimised(cell))
			continue;
		use_compiler(&adviser, cell->producer, cell->is_fortran);
		advise(&adviser, CAUSE_UNOPTIMISED,
		       (struct finding_place){.row = code->row, .time_s = cell->time_s}, NULL);
	}
	adviser_end(&adviser);
}

/** Whether another variant has @hotspot built for a newer processor, and takes about as long. */
static bool newer_target_was_no_help(const struct search *search, const struct hotspot *hotspot,
				     const char *vectors)
{
	const struct table *table = search->table;
	const struct profile_summary *summary = table_summary(table, search->variant);
	const struct hotspot_cell *own = &hotspot->cells[search->variant];
	const char *own_target = producer_flag(own->producer, TARGET_FLAGS);
	bool is_level = false;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const struct hotspot_cell *other = &hotspot->cells[variant];
		const char *target = producer_flag(other->producer, TARGET_FLAGS);
		if (!other->build_id || !*target || code_has_old_target(other, vectors) ||
		    strncmp(target, own_target, strcspn(target, " ") + 1) == 0 ||
		    compiler_of(other->producer) != compiler_of(own->producer) ||
		    table_summary(table, variant)->width != summary->width)
			continue;
		if (other->time_s < (1 - LIKE_SHARE) * own->time_s)
			return false;
		is_level |= other->time_s < (1 + LIKE_SHARE) * own->time_s;
	}
	return is_level;
}

/** The time of @row's loops that no newer instructions would speed up. */
static double stuck_s(const struct search *search, const struct table_row *row)
{
	const struct hotspots *loops = &search->measures->loops;
	double seconds = 0;
	ARRAY_EACH(loop, &loops->all) {
		const struct hotspot_cell *cell = &loop->cells[search->variant];
		if (loop->row == row && (is_bound_by_memory(search, cell) ||
					 cause_of_loop(loops, cell) == CAUSE_DEPENDENCE))
			seconds += cell->time_s;
	}
	return seconds;
}

void find_old_target(struct search *search)
{
	const char *vectors = table_summary(search->table, search->variant)->vectors;
	if (!vectors)
		return;
	const char *instructions = strcmp(vectors, "sve") == 0    ? "SVE"
				   : strcmp(vectors, "avx2") == 0 ? "AVX2"
								  : "AVX-512";
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(code, &search->measures->code.all) {
		const struct hotspot_cell *cell = &code->cells[search->variant];
		if (!code->row || !cell->build_id || code_is_unoptimised(cell) ||
		    !code_has_old_target(cell, vectors) ||
		    newer_target_was_no_help(search, code, vectors))
			continue;
		struct finding_place place = {.row = code->row,
					      .time_s = cell->time_s - stuck_s(search, code->row)};
		use_compiler(&adviser, cell->producer, cell->is_fortran);
		advise(&adviser, CAUSE_OLD_TARGET, place, instructions);
	}
	adviser_end(&adviser);
}

/** Whether @call is in the search's variant, and not in code that was built without optimisation.
 */
static bool is_optimised_call(const struct search *search, const struct hot_call *call)
{
	const struct hotspot *code =
		call->row ? hotspots_find_code(&search->measures->code, call->row) : NULL;
	return call->variant == search->variant &&
	       !(code && code_is_unoptimised(&code->cells[call->variant]));
}

static bool may_be_for_temporary(const struct hot_call *call)
{
	return call->is_fortran && callee_kind_of(call->callee) >= CALLEE_ALLOCATES;
}

static void advise_on_call(struct adviser *adviser, enum cause cause, const struct hot_call *call,
			   double time_s, const char *detail)
{
	AUTO_FREE char *name = xformat("%s:%u", base_name(call->file), call->line);
	use_compiler(adviser, call->producer, call->is_fortran);
	advise(adviser, cause, (struct finding_place){name, call->row, time_s}, detail);
}

void find_not_inlined(struct search *search)
{
	const struct hotspots *loops = &search->measures->loops;
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(call, &loops->calls) {
		if (!is_optimised_call(search, call) || may_be_for_temporary(call) ||
		    cause_of_call(loops, call) != CAUSE_NOT_INLINED)
			continue;
		double time_s = fmin(table_value(call->callee_row, call->variant, COLUMN_TIME),
				     call->time_s);
		if (call->hotspot != NONE) {
			const struct hotspot_cell *loop =
				&loops->all.items[call->hotspot].cells[call->variant];
			time_s += loop->time_s / loop->calls.count;
		}
		AUTO_FREE char *callee = finding_name(call->callee_row->label);
		advise_on_call(&adviser, CAUSE_NOT_INLINED, call, time_s, callee);
	}
	adviser_end(&adviser);
}

static bool is_same_line(const struct hot_call *a, const struct hot_call *b)
{
	return a->variant == b->variant && a->row == b->row && a->file == b->file &&
	       a->line == b->line;
}

/** If @call is the first on its line to allocate or copy, the time of that line. Else 0. */
static double temporary_s(const struct hotspots *loops, const struct hot_call *call)
{
	double seconds = 0;
	bool allocates = false, is_first = true;
	ARRAY_EACH(other, &loops->calls) {
		enum callee_kind kind =
			is_same_line(call, other) ? callee_kind_of(other->callee) : CALLEE_OTHER;
		if (kind < CALLEE_ALLOCATES)
			continue;
		is_first &= other >= call;
		allocates |= kind != CALLEE_MOVES;
		seconds += other->time_s;
	}
	// gfortran fills and empties a temporary with loops of that line.
	ARRAY_EACH(hotspot, &loops->all)
		if (hotspot->row == call->row && hotspot->file == call->file &&
		    hotspot->line == call->line)
			seconds += hotspot->cells[call->variant].time_s;
	return is_first && allocates ? seconds : 0;
}

void find_array_temporary(struct search *search)
{
	const struct hotspots *loops = &search->measures->loops;
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(call, &loops->calls)
		if (is_optimised_call(search, call) && may_be_for_temporary(call))
			advise_on_call(&adviser, CAUSE_TEMPORARY, call, temporary_s(loops, call),
				       NULL);
	adviser_end(&adviser);
}

/** Append what is at stake, as in "1.20 s in gcc; also in clang". */
static void add_time(struct buffer *text, const struct search *search, const struct topic *topic)
{
	uint32_t variants = search->table->variants->count, sharers = topic->sharers.count;
	buffer_format(text, "%.2f s", topic->finding.stake_s);
	if (variants == 1)
		return;
	buffer_format(text, " in %s", search_name(search, topic->variant));
	if (sharers == variants && sharers > 2) {
		buffer_add(text, "; also in all others");
		return;
	}
	uint32_t named = 1;
	ARRAY_EACH(sharer, &topic->sharers)
		if (*sharer != topic->variant && named < MOST_NAMED)
			buffer_format(text, "%s %s", ++named == 2 ? "; also in" : ",",
				      search_name(search, *sharer));
	if (sharers > named)
		buffer_format(text, " and %u more", sharers - named);
}

/** Append what stands for the @field between braces in a cause's evidence. */
static void add_field(struct buffer *text, const struct search *search, const struct topic *topic,
		      const char *field)
{
	const struct finding *finding = &topic->finding;
	const char *bar = strchr(field, '|');
	if (bar && finding->places.count == 1) {
		buffer_add_bytes(text, field, (size_t)(bar - field));
	} else if (bar) {
		buffer_add(text, bar + 1);
	} else if (strcmp(field, "places") == 0) {
		AUTO_FREE char *names = finding_list_places(
			finding, finding->cause->names_one_place ? 1 : MOST_NAMED);
		buffer_add(text, names);
	} else if (strcmp(field, "time") == 0) {
		add_time(text, search, topic);
	} else {
		buffer_add(text, finding->detail ? finding->detail : "");
	}
}

char *word_advice(const struct search *search, const struct topic *topic)
{
	struct buffer text = {0};
	AUTO_FREE char *evidence = xstrdup(topic->finding.cause->evidence);
	for (char *rest = evidence; rest;) {
		buffer_add(&text, strsep(&rest, "{"));
		if (rest)
			add_field(&text, search, topic, strsep(&rest, "}"));
	}
	buffer_format(&text, " %s", topic->finding.remedy.text);
	return buffer_take(&text);
}
