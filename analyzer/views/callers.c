// The call tree, from the top and from the bottom.

#include "measures/tree.h"
#include "views/views.h"

#include <math.h>

// Smaller branches are left out of every format: there can be millions.
#define LEAST_PCT 0.05
#define MAX_DEPTH 1000

enum {
	TIME,
	COVERAGE,
	SELF,
};

static const struct view_column columns[] = {
	{"time_s", "Time", UNIT_SECONDS},
	{"coverage_pct", "Cover%", UNIT_PERCENT},
	{"self_s", "Self", UNIT_SECONDS},
};

/** A node's self time, on its way through the tree to the node that it is grouped by. */
struct share {
	uint32_t origin;
	uint32_t at;
	uint32_t name; // that of @at
};

struct layout {
	const struct tree *tree;
	struct view *view;
	double *whole_s;     // by variant
	double *inclusive_s; // by node, then by variant
	uint32_t *children;  // those of each node together
	uint32_t *first_child;
};

/** The sum over variants of the coverage of @seconds, and in *@largest the largest. */
static double coverage_sum(const struct layout *layout, const double *seconds, double *largest)
{
	double sum = *largest = 0;
	for (uint32_t variant = 0; variant < layout->tree->variants; variant++) {
		double pct = seconds[variant] > 0
				     ? 100 * seconds[variant] / layout->whole_s[variant]
				     : 0;
		sum += pct;
		*largest = fmax(*largest, pct);
	}
	return sum;
}

/** Add a branch's row and return it, or return NULL if the branch is too small. @self_s may be
 * NULL. */
static struct view_row *add_row(struct layout *layout, uint32_t name, uint32_t depth,
				const double *seconds, const double *self_s)
{
	const struct tree_name *named = &layout->tree->names.items[name];
	struct view_row row = {.name = named->text, .detail = named->module, .depth = depth};
	row.order = coverage_sum(layout, seconds, &row.weight);
	if (!(row.weight >= LEAST_PCT))
		return NULL;
	uint32_t index = view_add_row(layout->view, row);
	for (uint32_t variant = 0; variant < layout->tree->variants; variant++) {
		if (!(seconds[variant] > 0))
			continue;
		struct view_value *cell = view_cell(layout->view, index, variant);
		cell[TIME].number = seconds[variant];
		cell[COVERAGE].number = 100 * seconds[variant] / layout->whole_s[variant];
		cell[SELF].number = self_s ? self_s[variant] : NAN;
	}
	return &layout->view->rows.items[index];
}

static const double *of_node(const struct layout *layout, const double *values, uint32_t node)
{
	return values + (size_t)node * layout->tree->variants;
}

static int compare_siblings(const void *a, const void *b, void *argument)
{
	const struct layout *layout = argument;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int order = ORDER(layout->tree->nodes.items[left].parent,
			  layout->tree->nodes.items[right].parent);
	if (!order)
		order = ORDER(coverage_sum(layout, of_node(layout, layout->inclusive_s, right),
					   &(double){0}),
			      coverage_sum(layout, of_node(layout, layout->inclusive_s, left),
					   &(double){0}));
	return order ? order : ORDER(left, right);
}

static void add_callees(struct layout *layout, uint32_t node, uint32_t depth)
{
	const struct tree *tree = layout->tree;
	for (uint32_t at = layout->first_child[node];
	     depth < MAX_DEPTH && at < tree->nodes.count - 1 &&
	     tree->nodes.items[layout->children[at]].parent == node;
	     at++) {
		uint32_t child = layout->children[at];
		const double *self_s = of_node(layout, tree->self_s.items, child);
		struct view_row *row = add_row(layout, tree->nodes.items[child].name, depth,
					       of_node(layout, layout->inclusive_s, child), self_s);
		if (!row)
			continue;
		// Where rows must be few, hot leaves matter more than the trunk, which they bring
		// along.
		row->order = fmax(row->order / 4, coverage_sum(layout, self_s, &(double){0}));
		add_callees(layout, child, depth + 1);
	}
}

static void add_top_down(struct layout *layout)
{
	uint32_t count = layout->tree->nodes.count;
	AUTO_FREE uint32_t *children = layout->children = xcalloc(count, sizeof *children);
	AUTO_FREE uint32_t *first_child = layout->first_child = xcalloc(count, sizeof *first_child);
	for (uint32_t node = 1; node < count; node++)
		children[node - 1] = node;
	qsort_r(children, count - 1, sizeof *children, compare_siblings, layout);
	for (uint32_t at = count - 1; at--;)
		first_child[layout->tree->nodes.items[children[at]].parent] = at;
	add_callees(layout, 0, 0);
}

static int compare_shares(const void *a, const void *b)
{
	const struct share *left = a, *right = b;
	return ORDER(map_pair(left->name, left->origin), map_pair(right->name, right->origin));
}

struct group {
	struct share *shares;
	uint32_t count;
	double order;
};

static int compare_groups(const void *a, const void *b)
{
	const struct group *left = a, *right = b;
	return left->order != right->order ? ORDER(right->order, left->order)
					   : ORDER(left->shares, right->shares);
}

static void sum_group(const struct layout *layout, const struct group *group, double *seconds)
{
	memset(seconds, 0, layout->tree->variants * sizeof *seconds);
	for (uint32_t i = 0; i < group->count; i++)
		for (uint32_t variant = 0; variant < layout->tree->variants; variant++)
			seconds[variant] += of_node(layout, layout->tree->self_s.items,
						    group->shares[i].origin)[variant];
}

static void add_callers(struct layout *layout, struct share *shares, uint32_t count, uint32_t depth)
{
	const struct tree *tree = layout->tree;
	if (!count || depth == MAX_DEPTH)
		return;
	qsort(shares, count, sizeof *shares, compare_shares);
	AUTO_FREE double *seconds = xcalloc(tree->variants, sizeof *seconds);
	AUTO_ARRAY ARRAY(struct group) groups = {0};
	for (uint32_t i = 0; i < count && shares[i].name != NONE; i++) {
		if (!i || shares[i].name != shares[i - 1].name)
			ARRAY_PUSH(&groups, (struct group){shares + i, 0, 0});
		groups.items[groups.count - 1].count++;
	}
	ARRAY_EACH(group, &groups) {
		sum_group(layout, group, seconds);
		group->order = coverage_sum(layout, seconds, &(double){0});
	}
	ARRAY_SORT(&groups, compare_groups);

	ARRAY_EACH(group, &groups) {
		sum_group(layout, group, seconds);
		struct view_row *row = add_row(layout, group->shares->name, depth, seconds,
					       depth ? NULL : seconds);
		if (!row)
			continue;
		row->order /= 1 + depth * depth; // or one long chain would take every row
		for (struct share *share = group->shares; share < group->shares + group->count;
		     share++) {
			share->at = tree->nodes.items[share->at].parent;
			share->name = tree->nodes.items[share->at].name;
		}
		add_callers(layout, group->shares, group->count, depth + 1);
	}
}

static void add_bottom_up(struct layout *layout)
{
	const struct tree *tree = layout->tree;
	AUTO_ARRAY ARRAY(struct share) shares = {0};
	for (uint32_t node = 1; node < tree->nodes.count; node++)
		if (coverage_sum(layout, of_node(layout, tree->self_s.items, node), &(double){0}) >
		    0)
			ARRAY_PUSH(&shares,
				   (struct share){node, node, tree->nodes.items[node].name});
	add_callers(layout, shares.items, shares.count, 0);
}

struct error *callers_add(struct report *report)
{
	uint32_t variants = report->table.variants->count;
	view_add(&report->views,
		 (struct view){.key = "call_tree",
			       .title = "Call tree, from the top",
			       .row_title = "Function",
			       .detail_key = "module",
			       .columns = columns,
			       .column_count = COUNT_OF(columns),
			       .is_tree = true},
		 variants);
	struct view *bottom = view_add(&report->views,
				       (struct view){.key = "callers",
						     .title = "Callers, from the bottom",
						     .row_title = "Function",
						     .detail_key = "module",
						     .columns = columns,
						     .column_count = COUNT_OF(columns),
						     .is_tree = true},
				       variants);
	struct view *top = bottom - 1;
	view_note(top,
		  "From the call paths. Time includes callees, and the workers of their parallel "
		  "regions. The insides of MPI and OpenMP, and "
		  "branches under %g%%, are left out.",
		  LEAST_PCT);
	view_note(bottom, "From the call paths. Each function's own time, and below it the part "
			  "that came through each caller.");
	AUTO(tree_fini) struct tree tree = {0};
	view_note_missing_paths(top, report->table.variants);
	TRY(tree_build(&tree, &report->table));

	AUTO_FREE double *inclusive_s = xcalloc(tree.self_s.count, sizeof *inclusive_s);
	for (size_t node = tree.nodes.count; node--;) {
		for (size_t variant = 0; variant < variants; variant++) {
			double own_s = inclusive_s[node * variants + variant] +=
				tree.self_s.items[node * variants + variant];
			if (node)
				inclusive_s[(size_t)tree.nodes.items[node].parent * variants +
					    variant] += own_s;
		}
	}
	struct layout layout = {
		.tree = &tree, .view = top, .whole_s = inclusive_s, .inclusive_s = inclusive_s};
	add_top_down(&layout);
	layout.view = bottom;
	if (!report->is_page)
		add_bottom_up(&layout);
	return NULL;
}
