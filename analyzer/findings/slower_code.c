#include "findings/slower_code.h"

#include "base/text.h"
#include "profile/sampling_error.h"

#include <math.h>

#define MIN_SLOWDOWN 1.1 // a single run differs from the next by some percent anyway
#define MIN_STANDARD_ERRORS 5
#define MIN_MOVED_PCT 30
#define CACHE_LINE_BYTES 64

// Between single runs, a neighbour on the same core can slow a loop by nearly this ratio.
#define MIN_UNTESTED_SAME_CODE 2

// The other loops are named together, until they hold this much of the loss.
#define NAMED_SHARE 0.67
#define MOST_NAMED 12

struct loss {
	uint32_t slow;
	uint32_t fast;
	double seconds;
	const struct hotspot *hotspot;
};

typedef ARRAY(struct loss) loss_list;

/** The percentage of the arithmetic that would have to change its width. NAN if one has none. */
static double moved_pct(const struct mix *a, const struct mix *b)
{
	double sum = 0;
	for (enum mix_part vector_width = MIX_SCALAR; vector_width <= MIX_SVE; vector_width++)
		sum += fabs(mix_pct(a, vector_width) - mix_pct(b, vector_width));
	return sum / 2;
}

/** The sampling variance of @hotspot's CPU time, as a mean over @variant's runs. */
static double variance_of(const struct table *table, const struct hotspot *hotspot,
			  uint32_t variant)
{
	const struct hotspot_cell *cell = &hotspot->cells[variant];
	return sampling_variance(
		       profile_flat_period(&variant_run(table->variants, variant)->profile),
		       cell->cpu_s, cell->cpu_s * 100 / cell->coverage_pct) /
	       table->variants->items[variant].runs;
}

/** Whether the function loses time too, so that @loss has not just moved within it. */
static bool function_agrees(const struct hotspot *hotspot, struct loss loss)
{
	double slow_s = table_value(hotspot->row, loss.slow, COLUMN_TIME);
	double fast_s = table_value(hotspot->row, loss.fast, COLUMN_TIME);
	return !(slow_s - fast_s < loss.seconds / 2);
}

/** Describe @mix by its vector width, unless that would not tell it from the @other. */
static char *describe(const struct mix *mix, const struct mix *other)
{
	enum mix_part vector_width = mix_vector_width(mix);
	if (vector_width != mix_vector_width(other))
		return xformat("%s%s", mix_vector_width_name(vector_width),
			       vector_width >= MIX_128 && vector_width <= MIX_512 ? "-bit" : "");
	if (vector_width == MIX_SCALAR)
		return xformat("%.0f%% vector", 100 - mix_pct(mix, MIX_SCALAR));
	return xformat("%.0f%% %s%s", mix_pct(mix, vector_width),
		       mix_vector_width_name(vector_width), vector_width <= MIX_512 ? "-bit" : "");
}

/** What one of the search's pair loses in @loop. It has no seconds unless that is clear. */
static struct loss clear_loss(const struct search *search, const struct hotspot *loop,
			      double least_ratio)
{
	const struct table *table = search->table;
	struct variant_pair pair = search_pair(search, loop->cells[search->variant].time_s,
					       loop->cells[search_baseline(search)].time_s);
	const struct hotspot_cell *slow = &loop->cells[pair.slow], *fast = &loop->cells[pair.fast];
	struct loss loss = {.slow = pair.slow,
			    .fast = pair.fast,
			    .seconds = slow->time_s - fast->time_s,
			    .hotspot = loop};
	double error_s =
		sqrt(variance_of(table, loop, pair.slow) + variance_of(table, loop, pair.fast));
	bool is_clear =
		fast->build_id && search_ran_alike(search, pair.slow, pair.fast) &&
		search_is_clear(search, pair.slow, loss.seconds, 0) &&
		slow->time_s >= least_ratio * fast->time_s &&
		slow->cpu_s - fast->cpu_s >= MIN_STANDARD_ERRORS * error_s &&
		(!loop->row || (function_agrees(loop, loss) &&
				table_row_difference_holds(table, loop->row, search->variant)));
	return is_clear ? loss : (struct loss){0};
}

static void find_in_loop(struct search *search, const struct hotspot *loop)
{
	struct loss loss = clear_loss(search, loop, MIN_SLOWDOWN);
	const struct hotspot_cell *slow = &loop->cells[loss.slow], *fast = &loop->cells[loss.fast];
	if (loss.seconds == 0 || strcmp(slow->build_id, fast->build_id) == 0 ||
	    !(moved_pct(&slow->mix, &fast->mix) >= MIN_MOVED_PCT))
		return;
	AUTO_FREE char *there = describe(&slow->mix, &fast->mix);
	AUTO_FREE char *elsewhere = describe(&fast->mix, &slow->mix);
	struct finding finding = {.stake_s = loss.seconds,
				  .variant = search_name(search, loss.slow)};
	finding.text = xformat("%s loses %.*f s in the loop at %s: %s there, %s in %s.",
			       finding.variant, loss.seconds < 1 ? 2 : 1, loss.seconds, loop->name,
			       there, elsewhere, search_name(search, loss.fast));
	finding_add_place(&finding, (struct finding_place){loop->name, loop->row, loss.seconds});
	search_offer(search, loop, finding);
}

void find_vector_width(struct search *search)
{
	ARRAY_EACH(loop, &search->measures->loops.all)
		find_in_loop(search, loop);
}

void find_same_instructions(struct search *search)
{
	bool is_tested =
		search->table->outcomes[search->variant].wall_change.verdict != VERDICT_UNTESTED;
	ARRAY_EACH(loop, &search->measures->loops.all) {
		struct loss loss =
			clear_loss(search, loop, is_tested ? MIN_SLOWDOWN : MIN_UNTESTED_SAME_CODE);
		const struct hotspot_cell *slow = &loop->cells[loss.slow],
					  *fast = &loop->cells[loss.fast];
		if (loss.seconds == 0 || !slow->traits.fingerprint ||
		    slow->traits.fingerprint != fast->traits.fingerprint || slow->calls.count)
			continue;
		struct finding finding = {.stake_s = loss.seconds,
					  .variant = search_name(search, loss.slow)};
		// A short loop that straddles two lines of the instruction cache can take twice as
		// long.
		bool has_moved = (slow->address - fast->address) % CACHE_LINE_BYTES != 0;
		finding.text = xformat(
			"%s loses %.2f s to %s in the loop at %s, with the same instructions. "
			"So look to the data and not to the compiler: its amount, its layout, or "
			"its sharing between threads.%s",
			finding.variant, loss.seconds, search_name(search, loss.fast), loop->name,
			has_moved ? " The loop's alignment differs too." : "");
		finding_add_place(&finding,
				  (struct finding_place){loop->name, loop->row, loss.seconds});
		search_offer(search, loop, finding);
	}
}

static int compare_losses(const void *a, const void *b)
{
	const struct loss *left = a, *right = b;
	return left->seconds != right->seconds ? ORDER(right->seconds, left->seconds)
					       : strcmp(left->hotspot->name, right->hotspot->name);
}

static double share_of(const struct mix *mix, enum mix_part part)
{
	return mix->ns[part] / mix->ns[MIX_ALL];
}

/** How the slow side's code differs, in a few words that the caller frees. NULL if nothing shows.
 */
static char *what_differs(struct loss loss)
{
	const double more_spills = 0.08, more_instructions = 1.2;
	const struct hotspot_cell *slow = &loss.hotspot->cells[loss.slow],
				  *fast = &loss.hotspot->cells[loss.fast];
	const struct mix *own = &slow->mix, *other = &fast->mix;
	if (own->ns[MIX_ALL] == 0 || other->ns[MIX_ALL] == 0 ||
	    (slow->traits.fingerprint && slow->traits.fingerprint == fast->traits.fingerprint))
		return NULL;
	if (moved_pct(own, other) >= MIN_MOVED_PCT / 2.0) {
		AUTO_FREE char *there = describe(own, other);
		AUTO_FREE char *elsewhere = describe(other, own);
		return xformat("%s against %s", there, elsewhere);
	}
	if (own->ns[MIX_GATHER] > 0 && other->ns[MIX_GATHER] == 0)
		return xstrdup("gathers");
	if (mix_pct(own, MIX_DIVIDE) > 1.3 * mix_pct(other, MIX_DIVIDE) + 1)
		return xstrdup("more divides");
	if (mix_pct(other, MIX_FMA) > mix_pct(own, MIX_FMA) + 10)
		return xstrdup("fewer FMAs");
	if (share_of(own, MIX_STACK) > share_of(other, MIX_STACK) + more_spills)
		return xstrdup("more spills");
	bool is_counted = slow->work.is_counted && fast->work.is_counted &&
			  !slow->work.lacks_bytes && !fast->work.lacks_bytes;
	double ratio = is_counted ? slow->work.instructions / fast->work.instructions
				  : mix_arithmetic_ns(other) / other->ns[MIX_ALL] /
					    (mix_arithmetic_ns(own) / own->ns[MIX_ALL]);
	return isfinite(ratio) && ratio >= more_instructions
		       ? xstrdup(is_counted ? "more instructions"
					    : "more instructions for each operation")
		       : NULL;
}

static double function_s(const struct table_row *row, uint32_t variant)
{
	return fmax(table_value(row, variant, COLUMN_TIME), 0);
}

/** Whether @code's function is slower in one build, and not by chance or by the machine's doing. */
static bool function_loses(const struct table *table, const struct hotspot *code, struct loss pair)
{
	const struct hotspot_cell *slow = &code->cells[pair.slow], *fast = &code->cells[pair.fast];
	if (!code->row || !code->row->id.is_own || !slow->build_id || !fast->build_id ||
	    strcmp(slow->build_id, fast->build_id) == 0 || !(pair.seconds > 0))
		return false;
	uint32_t other = pair.slow == table->outcomes[pair.slow].baseline ? pair.fast : pair.slow;
	double errors = (slow->cpu_s - fast->cpu_s) / sqrt(variance_of(table, code, pair.slow) +
							   variance_of(table, code, pair.fast));
	// Between single runs, the sampling error is all that is known of the noise.
	const double least_errors = 2.5;
	return table_row_difference_holds(table, code->row, other) &&
	       slow->time_s >= MIN_SLOWDOWN * fast->time_s && errors >= least_errors;
}

/** Divide a function's @whole loss among its loops, and else give it to the function's code. */
static void list_loops(const struct measures *measures, struct loss whole, loss_list *losses)
{
	AUTO_ARRAY loss_list own = {0};
	ARRAY_EACH(hotspot, &measures->loops.all) {
		double seconds =
			hotspot->cells[whole.slow].time_s - hotspot->cells[whole.fast].time_s;
		if (hotspot->row == whole.hotspot->row && seconds > 0)
			ARRAY_PUSH(&own, (struct loss){.slow = whole.slow,
						       .fast = whole.fast,
						       .seconds = seconds,
						       .hotspot = hotspot});
	}
	ARRAY_SORT(&own, compare_losses);
	ARRAY_EACH(loss, &own) {
		loss->seconds = fmin(loss->seconds, whole.seconds);
		whole.seconds -= loss->seconds;
		if (loss->seconds > 0)
			ARRAY_PUSH(losses, *loss);
	}
	if (whole.seconds > 0)
		ARRAY_PUSH(losses, whole);
}

/** Name the first @count of @losses, those with one kind of difference together. */
static char *list_by_difference(const struct measures *measures, const struct loss *losses,
				uint32_t count, struct finding *finding)
{
	AUTO_INTERNER struct interner kinds = {0};
	AUTO_ARRAY ARRAY(struct finding) groups = {0};
	for (const struct loss *loss = losses; loss < losses + count; loss++) {
		AUTO_FREE char *difference = what_differs(*loss);
		uint32_t index = interner_number(&kinds, difference);
		bool is_code =
			loss->hotspot == hotspots_find_code(&measures->code, loss->hotspot->row);
		struct finding_place place = {is_code ? NULL : loss->hotspot->name,
					      loss->hotspot->row, loss->seconds};
		ARRAY_EXTEND(&groups, index + 1);
		finding_add_place(&groups.items[index], place);
		finding_add_place(finding, place);
	}
	struct buffer text = {0};
	for (uint32_t i = 0; i < groups.count; i++) {
		AUTO_FREE char *names = finding_list_places(&groups.items[i], MOST_NAMED);
		buffer_format(&text, "%s%s (%s)", i ? "; " : "", names, kinds.strings.items[i]);
		finding_fini(&groups.items[i]);
	}
	return buffer_take(&text);
}

/** Offer one finding for what @slow loses to @fast where the code is seen to differ, apart from the
 * loops that have their own. */
static void find_difference(struct search *search, uint32_t slow, uint32_t fast)
{
	const struct measures *measures = search->measures;
	const struct table *table = search->table;
	AUTO_ARRAY loss_list all = {0};
	ARRAY_EACH(code, &measures->code.all) {
		struct loss whole = {.slow = slow,
				     .fast = fast,
				     .seconds = code->row ? function_s(code->row, slow) -
								    function_s(code->row, fast)
							  : 0,
				     .hotspot = code};
		if (function_loses(table, code, whole))
			list_loops(measures, whole, &all);
	}
	AUTO_ARRAY loss_list losses = {0};
	double total_s = 0, named_s = 0;
	ARRAY_EACH(loss, &all) {
		const struct finding *told = search_explanation(search, loss->hotspot);
		AUTO_FREE char *difference = what_differs(*loss);
		if (!difference || (told && told->variant == search_name(search, slow)))
			continue;
		ARRAY_PUSH(&losses, *loss);
		total_s += loss->seconds;
	}
	if (!search_is_clear(search, slow, total_s, 0))
		return;
	ARRAY_SORT(&losses, compare_losses);
	uint32_t count = 0;
	while (count < losses.count && count < MOST_NAMED && named_s < NAMED_SHARE * total_s)
		named_s += losses.items[count++].seconds;
	struct finding finding = {.stake_s = total_s, .variant = search_name(search, slow)};
	AUTO_FREE char *list = list_by_difference(measures, losses.items, count, &finding);
	AUTO_FREE char *share = named_s < 0.95 * total_s
					? xformat(", %.0f%% of it", 100 * named_s / total_s)
					: xstrdup("");
	finding.text = xformat("%s loses %.2f s to %s%s in %s.", finding.variant, total_s,
			       search_name(search, fast), share, list);
	search_offer(search, &table->variants->items[slow], finding);
}

bool is_best_rival(const struct search *search)
{
	// The user's choice is between the baseline and the best of the others.
	const struct table *table = search->table;
	uint32_t base = search_baseline(search), rival = search->variant;
	uint32_t position = 0;
	while (position < table->variants->count &&
	       (table->ranking[position] == base ||
		table->outcomes[table->ranking[position]].baseline != base))
		position++;
	return position < table->variants->count && rival == table->ranking[position] &&
	       table->outcomes[rival].wall_change.exists && !table->outcomes[rival].obstacle &&
	       !variant_run(table->variants, rival)->imported &&
	       !variant_run(table->variants, base)->imported && has_right_answer(search) &&
	       search_ran_alike(search, base, rival);
}

void find_slower_loops(struct search *search)
{
	find_difference(search, search_baseline(search), search->variant);
	find_difference(search, search->variant, search_baseline(search));
}
