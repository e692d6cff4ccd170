#include "measures/tree.h"

#include "measures/branches.h"
#include "measures/run_metrics.h"
#include "names/runtimes.h"
#include "profile/call_paths.h"

#define ROOT 0

void tree_fini(struct tree *tree)
{
	free(tree->nodes.items);
	free(tree->names.items);
	free(tree->self_s.items);
	map_fini(&tree->by_step);
	map_fini(&tree->name_by_key);
	interner_fini(&tree->strings);
}

static uint32_t name_for(struct tree *tree, uint64_t key, const char *text, const char *module)
{
	uint32_t *index = map_at(&tree->name_by_key, key);
	if (*index == NONE)
		*index = ARRAY_PUSH(&tree->names,
				    (struct tree_name){intern(&tree->strings, text), module});
	return *index;
}

static uint32_t step(struct tree *tree, uint32_t parent, uint32_t name)
{
	uint32_t *index = map_at(&tree->by_step, map_pair(parent, name));
	if (*index == NONE) {
		*index = ARRAY_PUSH(&tree->nodes, (struct tree_node){parent, name});
		ARRAY_EXTEND(&tree->self_s, (size_t)tree->nodes.count * tree->variants);
	}
	return *index;
}

/** Where a node of a run's own paths has led. */
struct position {
	uint32_t node;
	uint8_t category;
	bool has_call; // it is in MPI, and its node is the call
};

struct descent {
	struct tree *tree;
	struct branches branches;
	const struct table *table;
	uint32_t variant;
	uint32_t run;
	double seconds_per_ns;
	struct call_paths paths;
	uint8_t *categories; // by frame
	ARRAY(struct position) positions;
};

static uint32_t step_named(struct descent *descent, uint32_t parent, const char *text)
{
	struct tree *tree = descent->tree;
	return branches_step(
		&descent->branches, parent,
		name_for(tree, map_pair(1, interner_number(&tree->strings, text)), text, NULL));
}

static const struct profile *profile_of(const struct descent *descent)
{
	return &descent->table->variants->runs.items[descent->run].profile;
}

/** Through the function that holds @frame, and those inlined into it that have rows. */
static uint32_t step_frame(struct descent *descent, uint32_t node, uint32_t frame,
			   bool from_runtime)
{
	uint32_t rows[MAX_FRAME_ROWS];
	uint32_t count = match_frame_rows(descent->table->match.placements[descent->run],
					  profile_of(descent), frame, rows);
	while (count--) {
		const struct match_row *row = &descent->table->match.rows.items[rows[count]];
		uint32_t name = name_for(descent->tree, rows[count],
					 descent->table->path_labels[rows[count]], row->module);
		// One compiler's region is a wrapper and a body, and another's is one function.
		if (node == ROOT || descent->branches.all.items[node].name != name ||
		    !match_row_is_region(row)) {
			node = branches_step(&descent->branches, node, name);
			descent->branches.all.items[node].starts_region |= from_runtime;
		}
		from_runtime = false;
	}
	return node;
}

static bool starts_thread(const struct profile *profile, uint32_t frame, enum category category)
{
	return category == CATEGORY_SYSTEM ||
	       strcmp(profile_outermost(profile, frame)->name, "_start") == 0;
}

static struct position advance(struct descent *descent, struct position from, uint32_t frame)
{
	struct position to = from;
	to.category = (uint8_t)category_within(from.category, descent->categories[frame]);
	if (to.category == CATEGORY_MPI) {
		AUTO_FREE char *call =
			from.has_call
				? NULL
				: mpi_call_name(
					  profile_outermost(profile_of(descent), frame)->name);
		if (call)
			to = (struct position){step_named(descent, from.node, call), CATEGORY_MPI,
					       true};
	} else if (to.category == CATEGORY_OPENMP) {
		if (from.node == ROOT)
			to.node = descent->branches.workers =
				step_named(descent, ROOT, "(OpenMP workers)");
	} else if (from.node != ROOT || !starts_thread(profile_of(descent), frame, to.category)) {
		to.node = step_frame(descent, from.node, frame, from.category == CATEGORY_OPENMP);
	}
	return to;
}

static void add_node(struct descent *descent, const struct path_row *node)
{
	struct position start = {ROOT, CATEGORY_OTHER, false};
	struct position here = advance(
		descent, node->parent == NONE ? start : descent->positions.items[node->parent],
		descent->paths.addresses.items[node->address].frame);
	ARRAY_PUSH(&descent->positions, here);
	if (!node->self_ns)
		return;

	const char *inside = here.category == CATEGORY_OPENMP                  ? "(OpenMP runtime)"
			     : here.category == CATEGORY_MPI && !here.has_call ? "(MPI)"
			     : here.node == ROOT ? "(start-up and exit)"
						 : NULL;
	uint32_t leaf = inside ? step_named(descent, here.node, inside) : here.node;
	descent->branches.all.items[leaf].self_s += (double)node->self_ns * descent->seconds_per_ns;
}

static uint32_t add_branch(void *argument, uint32_t parent, uint32_t name, double self_s)
{
	struct descent *descent = argument;
	struct tree *tree = descent->tree;
	uint32_t node = step(tree, parent, name);
	tree->self_s.items[(size_t)node * tree->variants + descent->variant] += self_s;
	return node;
}

static void descent_fini(struct descent *descent)
{
	call_paths_fini(&descent->paths);
	branches_fini(&descent->branches);
	free(descent->categories);
	free(descent->positions.items);
}

static struct error *add_run(struct tree *tree, const struct table *table, uint32_t variant,
			     uint32_t run)
{
	const struct profile *profile = &table->variants->runs.items[run].profile;
	AUTO(descent_fini)
	struct descent descent = {.tree = tree,
				  .branches = branches_new(),
				  .table = table,
				  .variant = variant,
				  .run = run,
				  .seconds_per_ns = 1e-9 / (double)profile->summary.width /
						    table->variants->items[variant].runs,
				  .categories = xcalloc(profile->frames.count, 1)};
	for (uint32_t frame = 0; frame < profile->frames.count; frame++)
		descent.categories[frame] = (uint8_t)frame_category(profile, frame);
	TRY(call_paths_load(&descent.paths, table->variants->runs.items[run].path, profile));
	ARRAY_EACH(node, &descent.paths.nodes)
		add_node(&descent, node);
	branches_copy(&descent.branches, add_branch, &descent);
	return NULL;
}

struct error *tree_build(struct tree *tree, const struct table *table)
{
	const variant_list *variants = table->variants;
	tree->variants = variants->count;
	step(tree, NONE, NONE);
	for (uint32_t variant = 0; variant < variants->count; variant++)
		if (variant_has_paths(variants, variant))
			EACH_RUN(run, variants, variant)
				TRY(add_run(tree, table, variant, run));
	return NULL;
}
