// Findings with a remedy. One cause with one remedy is one finding, however many loops have it.

#include "base/text.h"
#include "findings/findings.h"
#include "findings/remedies.h"
#include "measures/limit.h"
#include "names/callees.h"
#include "names/libraries.h"
#include "names/producer.h"

#include <math.h>

#define LEAST_SHARE_OF_WALL 0.05
#define LEAST_S 0.05
#define COLD_SHARE_OF_WALL 0.005
#define MOST_NAMED 3
#define LIKE_SHARE 0.07 // Times that differ by less than this are alike.
#define TARGET_FLAGS "-march= -mcpu="

/** One cause and remedy in one variant. */
struct advice {
	enum cause cause;
	const char *remedy;
	uint32_t variant;
	const char *detail; // a callee or a flag, of the place with most time
	double detail_s;
	struct finding finding; // without its text
};

struct adviser {
	const struct report *report;
	struct interner strings;
	ARRAY(struct advice) all;
	uint32_t variant;
	struct remedy_setting setting;
};

static void advise(struct adviser *adviser, enum cause cause, struct finding_place place,
		   const char *detail)
{
	const struct table *table = &adviser->report->table;
	if (!(place.time_s >= COLD_SHARE_OF_WALL * table->outcomes[adviser->variant].wall_s) ||
	    (place.row && !place.row->id.is_own))
		return;
	char *text = remedy_for(cause, &adviser->setting);
	if (!text)
		return;
	struct advice *advice = NULL, wanted = {cause, intern_owned(&adviser->strings, text),
						.variant = adviser->variant};
	ARRAY_EACH(other, &adviser->all)
		if (other->cause == cause && other->remedy == wanted.remedy &&
		    other->variant == wanted.variant)
			advice = other;
	if (!advice) {
		uint32_t index = ARRAY_PUSH(&adviser->all, wanted);
		advice = &adviser->all.items[index];
	}
	advice->finding.stake_s += place.time_s;
	finding_add_place(&advice->finding, place);
	if (detail && place.time_s > advice->detail_s) {
		advice->detail = intern(&adviser->strings, detail);
		advice->detail_s = place.time_s;
	}
}

static void use_compiler(struct adviser *adviser, const char *producer, bool is_fortran)
{
	adviser->setting.producer = producer;
	adviser->setting.is_fortran = is_fortran;
}

static bool is_bound_by_memory(const struct adviser *adviser, const struct hotspot_cell *cell)
{
	return rates_of(&adviser->report->table, adviser->variant, &cell->work, cell->time_s)
		       .limit == LIMIT_MEMORY;
}

/** @stuck_s gains, by row, the time of the loops that no newer instructions would speed up. */
static void advise_on_loop(struct adviser *adviser, const struct hotspot *hotspot, double *stuck_s)
{
	const struct hotspots *loops = &adviser->report->loops;
	const struct hotspot_cell *cell = &hotspot->cells[adviser->variant];
	enum cause cause = cause_of_loop(loops, cell);
	bool is_at_roof = is_bound_by_memory(adviser, cell);
	if (hotspot->row && (is_at_roof || cause == CAUSE_DEPENDENCE))
		stuck_s[hotspot->row->number] += cell->time_s;
	if (is_at_roof || cause == CAUSE_UNOPTIMISED || cause == CAUSE_NOT_INLINED)
		return;
	struct finding_place place = {hotspot->name, hotspot->row, cell->time_s};
	const struct hot_call *heaviest = NULL;
	ARRAY_EACH(index, &cell->calls) {
		const struct hot_call *call = &loops->calls.items[*index];
		place.time_s += cause == CAUSE_SCALAR_MATHS ? call->time_s : 0;
		heaviest = !heaviest || call->time_s > heaviest->time_s ? call : heaviest;
	}
	const char *flag = producer_flag(cell->producer,
					 cause == CAUSE_LEVEL ? "-O" : "-fno-tree- -fno-vectorize");
	AUTO_FREE char *own_flag = xstrndup(flag, strcspn(flag, " "));
	use_compiler(adviser, cell->producer, cell->is_fortran);
	advise(adviser, cause, place, heaviest ? heaviest->callee : own_flag);
}

/** Whether another variant has @hotspot built for a newer processor, and takes about as long. */
static bool newer_target_was_no_help(const struct adviser *adviser, const struct hotspot *hotspot,
				     const char *vectors)
{
	const struct table *table = &adviser->report->table;
	const struct profile_summary *summary = table_summary(table, adviser->variant);
	const struct hotspot_cell *own = &hotspot->cells[adviser->variant];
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

static void advise_on_code(struct adviser *adviser, const struct hotspot *hotspot,
			   const double *stuck_s)
{
	const struct hotspot_cell *cell = &hotspot->cells[adviser->variant];
	if (!hotspot->row || !cell->build_id)
		return;
	struct finding_place place = {NULL, hotspot->row, cell->time_s};
	use_compiler(adviser, cell->producer, cell->is_fortran);
	if (code_is_unoptimised(cell)) {
		advise(adviser, CAUSE_UNOPTIMISED, place, NULL);
		return;
	}
	const char *vectors = table_summary(&adviser->report->table, adviser->variant)->vectors;
	place.time_s -= stuck_s[hotspot->row->number];
	if (vectors && code_has_old_target(cell, vectors) &&
	    !newer_target_was_no_help(adviser, hotspot, vectors))
		advise(adviser, CAUSE_OLD_TARGET, place,
		       strcmp(vectors, "sve") == 0    ? "SVE"
		       : strcmp(vectors, "avx2") == 0 ? "AVX2"
						      : "AVX-512");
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

static void advise_on_call(struct adviser *adviser, const struct hot_call *call)
{
	const struct hotspots *loops = &adviser->report->loops;
	const struct hotspot *code =
		call->row ? hotspots_find_code(&adviser->report->code, call->row) : NULL;
	if (code && code_is_unoptimised(&code->cells[call->variant]))
		return;
	use_compiler(adviser, call->producer, call->is_fortran);
	const char *name =
		intern_format(&adviser->strings, "%s:%u", base_name(call->file), call->line);
	if (call->is_fortran && callee_kind_of(call->callee) >= CALLEE_ALLOCATES) {
		advise(adviser, CAUSE_TEMPORARY,
		       (struct finding_place){name, call->row, temporary_s(loops, call)}, NULL);
	} else if (cause_of_call(loops, call) == CAUSE_NOT_INLINED) {
		AUTO_FREE char *callee = finding_name_of(call->callee_row);
		double loop_s =
			call->hotspot == NONE
				? 0
				: loops->all.items[call->hotspot].cells[call->variant].time_s /
					  loops->all.items[call->hotspot]
						  .cells[call->variant]
						  .calls.count;
		double callee_s = table_value(call->callee_row, call->variant, COLUMN_TIME);
		advise(adviser, CAUSE_NOT_INLINED,
		       (struct finding_place){name, call->row,
					      fmin(callee_s, call->time_s) + loop_s},
		       callee);
	}
}

static void advise_on_variant(struct adviser *adviser)
{
	const struct report *report = adviser->report;
	const struct profile *profile =
		&variant_run(report->table.variants, adviser->variant)->profile;
	const char *vectors = profile->summary.vectors;
	adviser->setting = (struct remedy_setting){
		.is_arm = vectors && is_one_of(vectors, strlen(vectors), "neon sve")};
	ARRAY_EACH(module, &profile->modules)
		adviser->setting.has_openmp |= library_is_openmp(base_name(module->path));
	AUTO_FREE double *stuck_s = xcalloc(report->table.match.rows.count, sizeof *stuck_s);
	ARRAY_EACH(hotspot, &report->loops.all)
		advise_on_loop(adviser, hotspot, stuck_s);
	ARRAY_EACH(hotspot, &report->code.all)
		advise_on_code(adviser, hotspot, stuck_s);
	ARRAY_EACH(call, &report->loops.calls)
		if (call->variant == adviser->variant)
			advise_on_call(adviser, call);
}

/** What is wrong with the places @named, which took the time that @where gives. */
static char *evidence_of(const struct advice *advice, const char *named, const char *where)
{
	bool is_one = advice->finding.places.count == 1;
	const char *s = is_one ? "" : "s", *is = is_one ? "is" : "are",
		   *it = is_one ? "it" : "each";
	AUTO_FREE char *detail = printable(advice->detail ? advice->detail : "");
	AUTO_FREE char *scalar =
		xformat("The loop%s at %s (%s) %s not vectorised", s, named, where, is);
	switch (advice->cause) {
	case CAUSE_UNOPTIMISED:
		return xformat("%s (%s) %s built without optimisation.", named, where, is);
	case CAUSE_ERRNO:
		return xformat("%s, since %s may set errno.", scalar, detail);
	case CAUSE_SCALAR_MATHS:
		return xformat("The loop%s at %s (%s) call%s libm's scalar %s.", s, named, where,
			       is_one ? "s" : "", detail);
	case CAUSE_NOT_INLINED:
		return xformat("The call%s at %s (%s) %s not inlined, since %s%s in another file.",
			       s, named, where, is, detail, is_one ? " is" : " and the like are");
	case CAUSE_DEPENDENCE:
		return xformat("%s, since %s has a true dependence between its iterations.", scalar,
			       it);
	case CAUSE_OVERLAP:
		return xformat("%s, since the arrays may overlap.", scalar);
	case CAUSE_REDUCTION:
		return xformat("%s, since a floating-point reduction must keep its order.", scalar);
	case CAUSE_EXTREME:
		return xformat("%s, since a reduction by minimum or maximum must mind NaNs.",
			       scalar);
	case CAUSE_LEVEL:
		return xformat("%s at %s.", scalar,
			       *detail ? detail : "this level of optimisation");
	case CAUSE_SWITCHED_OFF:
		return xformat("%s, because of %s.", scalar, detail);
	case CAUSE_OLD_TARGET:
		return xformat(
			"%s (%s) %s built for an older processor than the job's, which has %s.",
			named, where, is, detail);
	default:
		return xformat(
			"The line%s at %s (%s) allocate%s or cop%s arrays, as for a temporary.", s,
			named, where, is_one ? "s" : "", is_one ? "ies" : "y");
	}
}

static bool is_alike(const struct advice *a, const struct advice *b)
{
	return a->cause == b->cause && a->remedy == b->remedy;
}

static bool matters(const struct table *table, const struct advice *advice)
{
	return advice->finding.stake_s >=
	       fmax(LEAST_S, LEAST_SHARE_OF_WALL * table->outcomes[advice->variant].wall_s);
}

/** Of the variants that share some advice, it is told of the one that it costs most. */
static void tell(const struct adviser *adviser, struct advice *advice, finding_list *findings)
{
	const struct table *table = &adviser->report->table;
	AUTO_BUFFER struct buffer others = {0};
	uint32_t sharers = 1;
	bool concerns_best = advice->variant == table->ranking[0];
	ARRAY_EACH(other, &adviser->all) {
		if (other == advice || !is_alike(other, advice) || !matters(table, other))
			continue;
		if (other->finding.stake_s > advice->finding.stake_s ||
		    (other->finding.stake_s == advice->finding.stake_s && other < advice))
			return;
		concerns_best |= other->variant == table->ranking[0];
		if (++sharers <= MOST_NAMED)
			buffer_format(&others, "%s %s", sharers == 2 ? "; also in" : ",",
				      table->variants->items[other->variant].name);
	}
	AUTO_BUFFER struct buffer where = {0};
	buffer_format(&where, "%.2f s", advice->finding.stake_s);
	if (table->variants->count > 1)
		buffer_format(&where, " in %s%s", table->variants->items[advice->variant].name,
			      sharers == table->variants->count && sharers > 2
				      ? "; also in all others"
				      : buffer_text(&others));
	if (sharers > MOST_NAMED && sharers < table->variants->count)
		buffer_format(&where, " and %u more", sharers - MOST_NAMED);
	bool of_functions = advice->cause == CAUSE_UNOPTIMISED || advice->cause == CAUSE_OLD_TARGET;
	AUTO_FREE char *named =
		finding_list_places(&advice->finding, of_functions ? 1 : MOST_NAMED);
	AUTO_FREE char *evidence = evidence_of(advice, named, where.bytes);
	enum cause cause = advice->cause;
	bool has_own_kind = cause == CAUSE_UNOPTIMISED || cause == CAUSE_NOT_INLINED ||
			    cause >= CAUSE_OLD_TARGET;
	struct finding finding = advice->finding;
	advice->finding.places.items = NULL;
	finding.text = xformat("%s %s", evidence, advice->remedy);
	finding.kind = has_own_kind ? cause_words[cause].key : "not_vectorised";
	finding.cause = cause_words[cause].key;
	finding.remedy = xstrdup(advice->remedy);
	finding.is_minor = !concerns_best && table->variants->count > 2;
	finding.variant = table->variants->items[advice->variant].name;
	ARRAY_PUSH(findings, finding);
}

void advice_find(const struct report *report, finding_list *findings)
{
	const variant_list *variants = report->table.variants;
	struct adviser adviser = {.report = report};
	for (; adviser.variant < variants->count; adviser.variant++)
		if (!variants->items[adviser.variant].wrong_answer || variants->count == 1)
			advise_on_variant(&adviser);
	ARRAY_EACH(advice, &adviser.all)
		if (matters(&report->table, advice))
			tell(&adviser, advice, findings);
	ARRAY_EACH(advice, &adviser.all)
		finding_fini(&advice->finding);
	free(adviser.all.items);
	interner_fini(&adviser.strings);
}
