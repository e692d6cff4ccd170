// The loops in which one build loses time to another, and what differs in them.

#include "base/text.h"
#include "findings/findings.h"

#include <math.h>

#define MIN_SHARE_OF_WALL 0.02
#define MIN_SLOWDOWN 1.1 // a single run differs from the next by some percent anyway
#define MIN_STANDARD_ERRORS 5
#define MIN_MOVED_PCT 30
#define MOST_SINGLE_LOOPS 2 // that get a finding of their own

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

/** Of the CPU time, taking the number of samples as a Poisson count. */
static double sampling_variance(const struct table *table, const struct hotspot *hotspot,
				uint32_t variant)
{
	const struct hotspot_cell *cell = &hotspot->cells[variant];
	double samples = (double)table_summary(table, variant)->samples *
			 table->variants->items[variant].runs * cell->coverage_pct / 100;
	return cell->cpu_s * cell->cpu_s / samples;
}

/** Elsewhere, the machine or the number of threads would explain as much. */
static bool ran_alike(const struct table *table, uint32_t a, uint32_t b)
{
	const struct profile_summary *first = table_summary(table, a);
	const struct profile_summary *second = table_summary(table, b);
	return first->width == second->width && strcmp(first->cpu, second->cpu) == 0;
}

/** The time may only have moved to another part of the function. */
static bool function_agrees(const struct hotspot *hotspot, struct loss loss)
{
	double slow_s = table_value(hotspot->row, loss.slow, COLUMN_TIME);
	double fast_s = table_value(hotspot->row, loss.fast, COLUMN_TIME);
	return !(slow_s - fast_s < loss.seconds / 2);
}

/** Between @variant and the baseline, whichever is slower. It has no seconds unless it is clear. */
static struct loss clear_loss(const struct table *table, const struct hotspot *hotspot,
			      uint32_t variant)
{
	const struct hotspot_cell *base = &hotspot->cells[table->baseline],
				  *own = &hotspot->cells[variant];
	if (!base->build_id || !own->build_id || strcmp(base->build_id, own->build_id) == 0 ||
	    !ran_alike(table, table->baseline, variant) ||
	    !(moved_pct(&base->mix, &own->mix) >= MIN_MOVED_PCT))
		return (struct loss){0};
	struct loss loss = own->time_s > base->time_s
				   ? (struct loss){variant, table->baseline, 0, hotspot}
				   : (struct loss){table->baseline, variant, 0, hotspot};
	const struct hotspot_cell *slow = &hotspot->cells[loss.slow],
				  *fast = &hotspot->cells[loss.fast];
	loss.seconds = slow->time_s - fast->time_s;
	double error_s = sqrt(sampling_variance(table, hotspot, loss.slow) +
			      sampling_variance(table, hotspot, loss.fast));
	bool clear = loss.seconds >= MIN_SHARE_OF_WALL * table->outcomes[loss.slow].wall_s &&
		     slow->time_s >= MIN_SLOWDOWN * fast->time_s &&
		     slow->cpu_s - fast->cpu_s >= MIN_STANDARD_ERRORS * error_s &&
		     table_difference_holds(table, variant);
	if (hotspot->row)
		clear &= function_agrees(hotspot, loss) &&
			 hotspot->row->cells[variant].change.verdict != VERDICT_INCONCLUSIVE;
	return clear ? loss : (struct loss){0};
}

/** By its width, unless that would not tell it from the @other. */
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

static struct finding word(const variant_list *variants, struct loss loss)
{
	const struct hotspot *hotspot = loss.hotspot;
	const struct mix *slow = &hotspot->cells[loss.slow].mix,
			 *fast = &hotspot->cells[loss.fast].mix;
	AUTO_FREE char *there = describe(slow, fast);
	AUTO_FREE char *elsewhere = describe(fast, slow);
	struct finding finding = {loss.seconds, .kind = "vector_width",
				  .variant = variants->items[loss.slow].name,
				  .explains_difference = true};
	finding.text = xformat("%s loses %.*f s in the loop at %s: %s there, %s in %s.",
			       finding.variant, loss.seconds < 1 ? 2 : 1, loss.seconds,
			       hotspot->name, there, elsewhere, variants->items[loss.fast].name);
	finding_add_place(&finding,
			  (struct finding_place){hotspot->name, hotspot->row, loss.seconds});
	return finding;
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
	if (!fast->build_id)
		return xstrdup("not a loop of its own in the other");
	if (own->ns[MIX_ALL] == 0 || other->ns[MIX_ALL] == 0)
		return NULL;
	if (moved_pct(own, other) >= MIN_MOVED_PCT / 2.0) {
		AUTO_FREE char *there = describe(own, other);
		AUTO_FREE char *elsewhere = describe(other, own);
		return xformat("%s against %s", there, elsewhere);
	}
	if (slow->calls.count > fast->calls.count)
		return xstrdup("more calls");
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
	uint32_t other = pair.slow == table->baseline ? pair.fast : pair.slow;
	double errors =
		(slow->cpu_s - fast->cpu_s) / sqrt(sampling_variance(table, code, pair.slow) +
						   sampling_variance(table, code, pair.fast));
	double whole_ratio =
		table->outcomes[pair.slow].time_sum_s / table->outcomes[pair.fast].time_sum_s;
	bool is_whole_slower =
		whole_ratio > 1 && change_is_clear(&table->outcomes[other].wall_change);
	pair.hotspot = code;
	AUTO_FREE char *difference = what_differs(pair);
	const struct change *change = &code->row->cells[other].change;
	if (table->outcomes[other].wall_change.verdict != VERDICT_UNTESTED)
		return change_is_clear(change) || (is_whole_slower && errors >= 2) ||
		       (difference && change->low_pct * change->high_pct > 0);
	// Between single runs, noise slows all functions alike.
	double ratio = slow->time_s / fast->time_s;
	return ratio >= MIN_SLOWDOWN &&
	       (difference ? errors >= 2.5
			   : errors >= MIN_STANDARD_ERRORS && ratio >= MIN_SLOWDOWN * whole_ratio);
}

/** Divide a function's @whole loss among its loops, and else give it to the function's code. */
static void list_loops(const struct report *report, struct loss whole, loss_list *losses)
{
	AUTO_ARRAY loss_list own = {0};
	ARRAY_EACH(hotspot, &report->loops.all) {
		double seconds =
			hotspot->cells[whole.slow].time_s - hotspot->cells[whole.fast].time_s;
		if (hotspot->row == whole.hotspot->row && seconds > 0)
			ARRAY_PUSH(&own, (struct loss){whole.slow, whole.fast, seconds, hotspot});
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

static bool is_told(const loss_list *told, const struct loss *loss)
{
	ARRAY_EACH(other, told)
		if (other->hotspot == loss->hotspot && other->slow == loss->slow)
			return true;
	return false;
}

/** Name the first @count of @losses, those with one kind of difference together. */
static char *list_by_difference(const struct report *report, const struct loss *losses,
				uint32_t count, struct finding *finding)
{
	AUTO_INTERNER struct interner kinds = {0};
	AUTO_ARRAY ARRAY(struct finding) groups = {0};
	for (const struct loss *loss = losses; loss < losses + count; loss++) {
		AUTO_FREE char *difference = what_differs(*loss);
		uint32_t index = interner_number(
			&kinds, difference ? difference : "instructions of the same kinds");
		bool is_code =
			loss->hotspot == hotspots_find_code(&report->code, loss->hotspot->row);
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

/** One finding for all that @slow loses to @fast, apart from what is @told. */
static void find_difference(const struct report *report, uint32_t slow, uint32_t fast,
			    const loss_list *told, finding_list *findings)
{
	const struct table *table = &report->table;
	AUTO_ARRAY loss_list all = {0};
	ARRAY_EACH(code, &report->code.all) {
		struct loss whole = {
			slow, fast,
			code->row ? function_s(code->row, slow) - function_s(code->row, fast) : 0,
			code};
		if (function_loses(table, code, whole))
			list_loops(report, whole, &all);
	}
	AUTO_ARRAY loss_list losses = {0};
	double total_s = 0, named_s = 0;
	ARRAY_EACH(loss, &all) {
		if (is_told(told, loss))
			continue;
		ARRAY_PUSH(&losses, *loss);
		total_s += loss->seconds;
	}
	double least_s = MIN_SHARE_OF_WALL * table->outcomes[slow].wall_s;
	if (!losses.count || total_s < (losses.count < all.count ? 2.5 : 1) * least_s)
		return;
	ARRAY_SORT(&losses, compare_losses);
	uint32_t count = 0;
	while (count < losses.count && count < MOST_NAMED && named_s < NAMED_SHARE * total_s)
		named_s += losses.items[count++].seconds;
	struct finding finding = {total_s, .kind = "slower_loops",
				  .variant = table->variants->items[slow].name,
				  .explains_difference = true};
	AUTO_FREE char *list = list_by_difference(report, losses.items, count, &finding);
	AUTO_FREE char *share = named_s < 0.95 * total_s
					? xformat(", %.0f%% of it", 100 * named_s / total_s)
					: xstrdup("");
	finding.text = xformat("%s loses %.2f s%s to %s%s in %s.", finding.variant, total_s,
			       losses.count < all.count ? " more" : "",
			       table->variants->items[fast].name, share, list);
	ARRAY_PUSH(findings, finding);
}

void loops_find(const struct report *report, finding_list *findings)
{
	const struct table *table = &report->table;
	AUTO_ARRAY loss_list clearest = {0};
	ARRAY_EACH(hotspot, &report->loops.all) {
		struct loss largest = {0};
		for (uint32_t variant = 0; variant < table->variants->count; variant++) {
			struct loss loss = clear_loss(table, hotspot, variant);
			if (loss.seconds > largest.seconds)
				largest = loss;
		}
		if (largest.seconds > 0)
			ARRAY_PUSH(&clearest, largest);
	}
	ARRAY_SORT(&clearest, compare_losses);
	clearest.count = clearest.count < MOST_SINGLE_LOOPS ? clearest.count : MOST_SINGLE_LOOPS;
	ARRAY_EACH(loss, &clearest)
		ARRAY_PUSH(findings, word(table->variants, *loss));

	// The user's choice is between the baseline and the best of the others.
	uint32_t base = table->baseline;
	uint32_t rival =
		table->variants->count < 2 ? NONE : table->ranking[table->ranking[0] == base];
	if (rival == NONE || !table->outcomes[rival].wall_change.exists ||
	    table->outcomes[rival].obstacle || variant_run(table->variants, rival)->imported ||
	    variant_run(table->variants, base)->imported ||
	    table->variants->items[rival].wrong_answer || !ran_alike(table, base, rival))
		return;
	find_difference(report, base, rival, &clearest, findings);
	find_difference(report, rival, base, &clearest, findings);
}
