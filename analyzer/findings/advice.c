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
#define LEAST_GAIN_OF_WALL 0.03

// With less arithmetic than this among its instructions, a loop mostly moves data, and wider
// vectors do little for it. A sum of two arrays has a sixth, and a polynomial has half.
#define LEAST_ARITHMETIC_SHARE 0.3

// Overlap is often only the first of a loop's obstacles, and each loop needs its own change to the
// source. So a loop must have this share of the run by itself.
#define LEAST_OVERLAP_SHARE_OF_WALL 0.05

// The loop around a call through the PLT pays for two jumps and for saving its registers. In a
// short loop, that was up to seven times the time below the call.
#define PLT_BLAME_RATIO 4

/** The places in one variant that have one cause and remedy. */
struct advice {
	struct finding finding;
	double detail_s; // the time of the place that gave the finding's detail
};

/** Gathers the search's variant's advice of one kind. */
struct adviser {
	struct search *search;
	struct remedy_setting setting;
	double wall_s; // without the waits for a CPU, so that a busy machine silences no advice
	ARRAY(struct advice) all;
};

static struct adviser adviser_begin(struct search *search)
{
	const struct profile *profile =
		&variant_run(search->table->variants, search->variant)->profile;
	const char *vectors = profile->summary.vectors;
	const struct outcome *outcome = &search->table->outcomes[search->variant];
	struct adviser adviser = {.search = search, .wall_s = outcome->wall_s};
	if (profile->summary.run_queue_ns != UNKNOWN && profile->summary.width)
		adviser.wall_s =
			fmax(outcome->time_sum_s,
			     outcome->wall_s - 1e-9 * (double)profile->summary.run_queue_ns /
						       (double)profile->summary.width);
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
		finding->gain_s = finding->stake_s * finding->cause->gain_share;
		if (finding->stake_s >= fmax(search->kind->least.seconds,
					     search->kind->least.share_of_wall * adviser->wall_s) &&
		    finding->gain_s >= LEAST_GAIN_OF_WALL * adviser->wall_s)
			search_offer(search,
				     intern_format(&search->strings, "%s/%s", finding->cause->key,
						   finding->remedy.text),
				     *finding);
		else
			finding_fini(finding);
	}
	free(adviser->all.items);
}

/** Spell the next remedies for @code and @call, one of which may be NULL. */
static void use_code(struct adviser *adviser, const struct hotspot_cell *code,
		     const struct hot_call *call)
{
	adviser->setting.producer = code ? code->producer : call->producer;
	adviser->setting.is_fortran = code ? code->is_fortran : call->is_fortran;
	adviser->setting.code = code;
	adviser->setting.call = call;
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

/** Note that @place has @cause, if that is of the search's kind and @place is hot code of the
 * user's own. @detail may be NULL. */
static void advise(struct adviser *adviser, enum cause cause, struct finding_place place,
		   const char *detail)
{
	const struct search *search = adviser->search;
	if (compare_optional(cause_table[cause].kind, search->kind->key) != 0 ||
	    !(place.time_s >= COLD_SHARE_OF_WALL * adviser->wall_s) ||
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

/** Whether some variants run @loop with wider vectors, and none of them is clearly faster there. */
static bool vectors_were_no_help(const struct search *search, const struct hotspot *loop)
{
	const struct table *table = search->table;
	const struct hotspot_cell *own = &loop->cells[search->variant];
	bool was_tried = false;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		const struct hotspot_cell *other = &loop->cells[variant];
		if (mix_vector_width(&other->mix) <= mix_vector_width(&own->mix) ||
		    own->calls.count ||
		    compiler_of(other->producer) != compiler_of(own->producer) ||
		    !search_ran_alike(search, variant, search->variant))
			continue;
		if (other->time_s < (1 - LIKE_SHARE) * own->time_s)
			return false;
		was_tried = true;
	}
	return was_tried;
}

static bool is_rich_in_arithmetic(const struct hotspot_cell *cell)
{
	return mix_arithmetic_ns(&cell->mix) >= LEAST_ARITHMETIC_SHARE * cell->mix.ns[MIX_ALL];
}

/** Whether vectors would still be out of reach, or of little use, once @cause is removed. */
static bool has_other_obstacle(const struct hotspot_cell *cell, enum cause cause)
{
	uint32_t obstacles = DATAFLOW_RECURRENCE | DATAFLOW_STORES_BY_INDEX;
	// A collapsed loop resets its counters, and branches to do so.
	if (cause != CAUSE_COLLAPSE)
		obstacles |= DATAFLOW_CARRIES_OTHER;
	// Vectors pay for gathering only where much arithmetic follows, and a sum has little.
	bool calls_maths =
		cause == CAUSE_SCALAR_MATHS || (cause == CAUSE_OVERLAP && cell->calls.count);
	if (cause == CAUSE_REDUCTION || (!is_rich_in_arithmetic(cell) && !calls_maths))
		obstacles |= DATAFLOW_LOADS_BY_INDEX;
	// gcc's -ffast-math is the one remedy that frees a reduction as well.
	if (cause == CAUSE_ERRNO || cause == CAUSE_OVERLAP || cause == CAUSE_COLLAPSE ||
	    (cause == CAUSE_SCALAR_MATHS && compiler_of(cell->producer) != COMPILER_GCC))
		obstacles |= DATAFLOW_SUM | DATAFLOW_PRODUCT | DATAFLOW_MINIMUM | DATAFLOW_MAXIMUM |
			     DATAFLOW_INDUCTION;
	return cell->traits.dataflow & obstacles ||
	       ((cause == CAUSE_SCALAR_MATHS || cause == CAUSE_OVERLAP) && cell->traits.branches);
}

/** The flag or the instruction set that the evidence of @cause names. The caller frees it. */
static char *detail_of(const struct hotspot_cell *cell, enum cause cause, const char *vectors)
{
	if (cause == CAUSE_OLD_TARGET)
		return xstrdup(strcmp(vectors, "sve") == 0    ? "SVE"
			       : strcmp(vectors, "avx2") == 0 ? "AVX2"
							      : "AVX-512");
	const char *flag = producer_flag(cell->producer,
					 cause == CAUSE_LEVEL ? "-O" : "-fno-tree- -fno-vectorize");
	return *flag ? xstrndup(flag, strcspn(flag, " ")) : xstrdup("this level of optimisation");
}

/** Whether removing @cause could make @loop faster. */
static bool is_curable(const struct search *search, const struct hotspot *loop, enum cause cause)
{
	const struct hotspot_cell *cell = &loop->cells[search->variant];
	return !has_other_obstacle(cell, cause) && !vectors_were_no_help(search, loop) &&
	       rates_of(search->table, search->variant, &cell->work, cell->time_s).limit !=
		       LIMIT_MEMORY;
}

struct remedy advice_for_loop(const struct measures *measures, const struct hotspot *loop,
			      uint32_t variant)
{
	struct search search = {.measures = measures, .table = measures->table, .variant = variant};
	const struct hotspots *loops = &measures->loops;
	const struct hotspot_cell *cell = &loop->cells[variant];
	enum cause cause = cause_of_loop(loops, cell);
	if ((loop->row && !loop->row->id.is_own) || !is_curable(&search, loop, cause))
		return (struct remedy){0};
	const struct hot_call *heaviest = NULL;
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		if (cause_of_call(loops, call) == cause &&
		    (!heaviest || call->time_s > heaviest->time_s))
			heaviest = call;
	}
	struct adviser adviser = adviser_begin(&search);
	use_code(&adviser, cell, heaviest);
	return cause_remedy(cause, &adviser.setting);
}

static void advise_on_loop(struct adviser *adviser, const struct hotspot *loop)
{
	const struct search *search = adviser->search;
	const struct hotspots *loops = &search->measures->loops;
	const struct hotspot_cell *cell = &loop->cells[search->variant];
	const char *vectors = table_summary(search->table, search->variant)->vectors;
	enum cause cause = cause_of_loop(loops, cell);
	if (cause == CAUSE_VECTORISED && code_has_old_target(cell, vectors) &&
	    is_rich_in_arithmetic(cell))
		cause = CAUSE_OLD_TARGET;
	if (!is_curable(search, loop, cause))
		return;
	struct finding_place place = {loop->name, loop->row, cell->time_s};
	const struct hot_call *heaviest = NULL;
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		enum callee_kind kind = callee_kind_of(call->callee);
		if (kind != CALLEE_ROOT && kind != CALLEE_MATHS && kind != CALLEE_SINCOS)
			continue;
		place.time_s +=
			cause == CAUSE_SCALAR_MATHS || cause == CAUSE_OVERLAP ? call->time_s : 0;
		heaviest = !heaviest || call->time_s > heaviest->time_s ? call : heaviest;
	}
	if (cause == CAUSE_OVERLAP && place.time_s < LEAST_OVERLAP_SHARE_OF_WALL * adviser->wall_s)
		return;
	AUTO_FREE char *detail = heaviest && (cause == CAUSE_ERRNO || cause == CAUSE_SCALAR_MATHS)
					 ? xstrdup(heaviest->callee)
					 : detail_of(cell, cause, vectors);
	use_code(adviser, cell, heaviest);
	advise(adviser, cause, place, detail);
}

void advise_on_loops(struct search *search)
{
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(loop, &search->measures->loops.all)
		advise_on_loop(&adviser, loop);
	adviser_end(&adviser);
}

/** The time below @row's calls of the checks' own functions. */
static double checking_s(const struct search *search, const struct table_row *row)
{
	double seconds = 0;
	ARRAY_EACH(call, &search->measures->loops.calls)
		if (call->variant == search->variant && call->row == row &&
		    check_of_callee(call->callee))
			seconds += call->time_s;
	return seconds;
}

void advise_on_functions(struct search *search)
{
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(code, &search->measures->code.all) {
		const struct hotspot_cell *cell = &code->cells[search->variant];
		if (!code->row || !cell->build_id)
			continue;
		struct finding_place place = {.row = code->row, .time_s = cell->time_s};
		const struct check *check =
			cell->traits.check ? check_of_callee(cell->traits.check) : NULL;
		use_code(&adviser, cell, NULL);
		if (code_is_unoptimised(cell))
			advise(&adviser, CAUSE_UNOPTIMISED, place, NULL);
		if (check) {
			place.time_s += checking_s(search, code->row);
			advise(&adviser, CAUSE_CHECKS, place, check->name);
		}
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

static bool is_same_line(const struct hot_call *a, const struct hot_call *b)
{
	return a->variant == b->variant && a->row == b->row && a->file == b->file &&
	       a->line == b->line;
}

/**
 * If @call stands for its line's allocating and copying, the time of that line. Else 0. The first
 * call of the allocator stands for it, or failing that the first that copies an array.
 */
static double temporary_s(const struct hotspots *loops, const struct hot_call *call)
{
	double seconds = 0;
	const struct hot_call *chief = NULL;
	enum callee_kind chief_kind = CALLEE_MOVES;
	ARRAY_EACH(other, &loops->calls) {
		enum callee_kind kind =
			is_same_line(call, other) ? callee_kind_of(other->callee) : CALLEE_OTHER;
		if (kind < CALLEE_ALLOCATES)
			continue;
		if (kind < chief_kind) {
			chief = other;
			chief_kind = kind;
		}
		seconds += other->time_s;
	}
	// gfortran fills and empties a temporary with loops of that line.
	ARRAY_EACH(hotspot, &loops->all)
		if (hotspot->row == call->row && hotspot->file == call->file &&
		    hotspot->line == call->line)
			seconds += hotspot->cells[call->variant].time_s;
	return call == chief ? seconds : 0;
}

/** The time of @call, and the part of its loop's time that it may be to blame for. */
static double call_s(const struct hotspots *loops, const struct hot_call *call, enum cause cause)
{
	if (call->hotspot == NONE)
		return call->time_s;
	const struct hotspot_cell *loop = &loops->all.items[call->hotspot].cells[call->variant];
	double share_s = loop->time_s / loop->calls.count;
	// A complex product is inline, and calls only when its test finds a NaN.
	if (cause == CAUSE_COMPLEX)
		return call->time_s + share_s;
	return call->time_s +
	       fmin(share_s, (cause == CAUSE_INTERPOSED ? PLT_BLAME_RATIO : 1) * call->time_s);
}

void advise_on_calls(struct search *search)
{
	const struct hotspots *loops = &search->measures->loops;
	struct adviser adviser = adviser_begin(search);
	ARRAY_EACH(call, &loops->calls) {
		if (!is_optimised_call(search, call))
			continue;
		enum cause cause =
			call->is_fortran && callee_kind_of(call->callee) >= CALLEE_ALLOCATES
				? CAUSE_TEMPORARY
				: cause_of_call(loops, call);
		if (compare_optional(cause_table[cause].kind, search->kind->key) != 0)
			continue;
		AUTO_FREE char *name = xformat("%s:%u", base_name(call->file), call->line);
		AUTO_FREE char *callee =
			finding_name(call->is_small && call->callee_row &&
						     !ends_with(call->callee_row->label, "@plt")
					     ? call->callee_row->label
					     : call->callee);
		use_code(&adviser, NULL, call);
		advise(&adviser, cause,
		       (struct finding_place){name, call->row,
					      cause == CAUSE_TEMPORARY
						      ? temporary_s(loops, call)
						      : call_s(loops, call, cause)},
		       callee);
	}
	adviser_end(&adviser);
}

/** Whether @variant's offer on @topic has each place that the finding names. */
static bool shares_places(const struct topic *topic, uint32_t variant)
{
	const struct finding *finding = &topic->finding;
	uint32_t named = finding->places.count < MOST_NAMED ? finding->places.count : MOST_NAMED,
		 shared = 0;
	ARRAY_EACH(place, &topic->places)
		for (uint32_t i = 0; i < named; i++)
			shared += place->variant == variant &&
				  strcmp(place->name, finding->places.items[i].name) == 0;
	return shared >= named;
}

/** Append what is at stake, as in "1.20 s in gcc; also in clang". */
static void add_time(struct buffer *text, const struct search *search, const struct topic *topic)
{
	uint32_t variants = search->table->variants->count;
	buffer_format(text, "%.2f s", topic->finding.stake_s);
	if (variants == 1)
		return;
	buffer_format(text, " in %s", search_name(search, topic->variant));
	AUTO_ARRAY index_list others = {0};
	ARRAY_EACH(sharer, &topic->sharers)
		if (*sharer != topic->variant && shares_places(topic, *sharer))
			ARRAY_PUSH(&others, *sharer);
	if (others.count == variants - 1 && others.count > 1) {
		buffer_add(text, "; also in all others");
		return;
	}
	for (uint32_t i = 0; i < others.count && i < MOST_NAMED - 1; i++)
		buffer_format(text, "%s %s", i ? "," : "; also in",
			      search_name(search, others.items[i]));
	if (others.count >= MOST_NAMED)
		buffer_format(text, " and %u more", others.count - (MOST_NAMED - 1));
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
