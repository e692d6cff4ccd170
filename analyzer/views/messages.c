// Who sends how much to whom, and how much of that stays within a host.

#include "views/views.h"

#include <math.h>

enum {
	CALLS,
	BYTES,
	BYTES_SHARE,
	SAME_HOST,
	FROM,
	TO,
};

static const struct view_column columns[] = {
	{"calls", "Messages", UNIT_EVENTS},
	{"bytes", "Bytes", UNIT_EVENTS},
	{"bytes_pct", "Bytes%", UNIT_PERCENT},
	{"same_host_pct", "Same host%", UNIT_PERCENT},
	{"from", NULL, UNIT_COUNT},
	{"to", NULL, UNIT_COUNT},
};

static const char *const kind_names[PAIR_KINDS] = {"point-to-point", "one-sided", "collective"};

#define NO_RANK "?"

struct gathering {
	struct view *totals; // Its rows are all traffic, and then each kind.
	struct view *pairs;
	struct map rows[PAIR_KINDS]; // from {sender, receiver}
	uint32_t variant;
	bool lacks_rank;
	bool lacks_host;
};

static void gathering_fini(struct gathering *gathering)
{
	for (int kind = 0; kind < PAIR_KINDS; kind++)
		map_fini(&gathering->rows[kind]);
}

/** Until settle(), the column of the same host holds bytes. */
static struct view_value *add_to(struct view *view, uint32_t row, uint32_t variant,
				 const struct message_pair_row *pair)
{
	struct view_value *cell = view_cell(view, row, variant);
	if (isnan(cell[CALLS].number))
		cell[CALLS].number = cell[BYTES].number = cell[SAME_HOST].number = 0;
	cell[CALLS].number += (double)pair->calls;
	cell[BYTES].number += (double)pair->bytes;
	cell[SAME_HOST].number += pair->same_host == NONE ? NAN
				  : pair->same_host       ? (double)pair->bytes
							  : 0;
	return cell;
}

static char *rank_name(uint32_t rank)
{
	return rank == NONE ? xstrdup(NO_RANK) : xformat("%u", rank);
}

static void add_pair(const struct message_pair_row *pair, void *argument)
{
	struct gathering *gathering = argument;
	uint32_t *row =
		map_at(&gathering->rows[pair->kind], map_pair(pair->sender, pair->receiver));
	if (*row == NONE) {
		AUTO_FREE char *sender = rank_name(pair->sender),
			       *receiver = rank_name(pair->receiver);
		AUTO_FREE char *name = xformat("%s to %s", sender, receiver);
		*row = view_add_row(
			gathering->pairs,
			(struct view_row){.name = name, .detail = kind_names[pair->kind]});
	}
	struct view_value *cell = add_to(gathering->pairs, *row, gathering->variant, pair);
	cell[FROM].number = pair->sender == NONE ? NAN : pair->sender;
	cell[TO].number = pair->receiver == NONE ? NAN : pair->receiver;
	add_to(gathering->totals, 0, gathering->variant, pair);
	add_to(gathering->totals, 1 + pair->kind, gathering->variant, pair);
	gathering->lacks_rank |= pair->sender == NONE || pair->receiver == NONE;
	gathering->lacks_host |= pair->same_host == NONE;
}

/** Turn @variant's sums into means over its @runs, and into shares. */
static void settle(struct view *view, uint32_t variant, uint32_t runs, double all_bytes)
{
	double most_bytes = 0, most_calls = 0;
	ARRAY_EACH(row, &view->rows) {
		most_bytes = fmax(most_bytes, view_value(row, variant, BYTES).number);
		most_calls = fmax(most_calls, view_value(row, variant, CALLS).number);
	}
	ARRAY_EACH(row, &view->rows) {
		struct view_value *cell = row->cells[variant];
		if (!cell)
			continue;
		// In a large job every pair has a tiny share, so rows are weighed against the
		// heaviest.
		row->weight = fmax(row->weight, 100 * fmax(cell[BYTES].number / most_bytes,
							   cell[CALLS].number / most_calls));
		cell[BYTES_SHARE].number = 100 * (cell[BYTES].number / all_bytes);
		cell[SAME_HOST].number = 100 * (cell[SAME_HOST].number / cell[BYTES].number);
		cell[CALLS].number /= runs;
		cell[BYTES].number /= runs;
		row->order += cell[BYTES].number;
	}
}

static void blank_bytes(struct view *view, uint32_t variant)
{
	ARRAY_EACH(row, &view->rows)
		for (int column = BYTES; row->cells[variant] && column <= SAME_HOST; column++)
			row->cells[variant][column].number = NAN;
}

static int compare_pairs(const void *a, const void *b)
{
	const struct view_row *left = a, *right = b;
	int order = ORDER(right->order, left->order);
	if (!order)
		order = strverscmp(left->name, right->name);
	return order ? order : strcmp(left->detail, right->detail);
}

static struct error *add_variant(struct gathering *gathering, const struct report *report)
{
	const variant_list *variants = report->table.variants;
	const struct messages *messages = &report->measures.messages;
	uint32_t variant = gathering->variant, runs = variants->items[variant].runs;
	add_to(gathering->totals, 0, variant, &(struct message_pair_row){0});
	EACH_RUN(run, variants, variant)
		TRY(run_messages_visit_pairs(&messages->runs[run], variants->runs.items[run].path,
					     add_pair, gathering));
	double all_bytes = view_value(gathering->totals->rows.items, variant, BYTES).number;
	settle(gathering->totals, variant, runs, all_bytes);
	settle(gathering->pairs, variant, runs, all_bytes);
	if (messages_lack_bytes(messages, variants, variant)) {
		blank_bytes(gathering->totals, variant);
		blank_bytes(gathering->pairs, variant);
		view_note(gathering->totals,
			  "The bytes of %s are NA, since those of some calls could not be found. "
			  "The mpi view shows which.",
			  variants->items[variant].name);
	}
	return NULL;
}

static struct view *add_view(struct report *report, const char *key, const char *title,
			     const char *row_title, const char *detail_key)
{
	return view_add(&report->views,
			(struct view){.key = key,
				      .title = title,
				      .row_title = row_title,
				      .detail_key = detail_key,
				      .columns = columns,
				      .column_count = COUNT_OF(columns)},
			report->table.variants->count);
}

struct error *messages_add(struct report *report)
{
	const variant_list *variants = report->table.variants;
	const struct messages *messages = &report->measures.messages;
	add_view(report, "message_totals", "Messages", "Kind", NULL);
	AUTO(gathering_fini)
	struct gathering gathering = {
		.pairs = add_view(report, "messages", "Messages between ranks", "Ranks", "kind")};
	struct view *totals = gathering.totals = gathering.pairs - 1;
	view_add_row(totals, (struct view_row){.name = "all", .weight = INFINITY});
	for (int kind = 0; kind < PAIR_KINDS; kind++)
		view_add_row(totals,
			     (struct view_row){.name = kind_names[kind], .weight = INFINITY});
	for (; gathering.variant < variants->count; gathering.variant++)
		if (messages_are_counted(messages, variants, gathering.variant))
			TRY(add_variant(&gathering, report));
	view_drop_empty_rows(totals);
	ARRAY_SORT(&gathering.pairs->rows, compare_pairs);

	if (totals->rows.count)
		view_note(totals,
			  "Of the collectives, only all-to-all and neighbourhood calls say who "
			  "gets what, and are here. The mpi view has the bytes of every call.");
	view_note_messages(totals, &report->measures);
	if (gathering.lacks_host)
		view_note(totals, "Same host%% is NA where a partner's host was not recorded.");
	if (gathering.pairs->rows.count)
		view_note(gathering.pairs, "Ranks are those of MPI_COMM_WORLD.");
	if (gathering.lacks_rank)
		view_note(gathering.pairs, NO_RANK " is a process that has no known rank in it, or "
						   "the partners of a collective "
						   "that has too many to list.");
	return NULL;
}
