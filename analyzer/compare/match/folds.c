#include "compare/match/folds.h"

#include "base/text.h"
#include "names/category.h"
#include "names/libraries.h"

// A kernel function keeps its row if it has this share of some run.
#define KERNEL_SHARE 0.02

enum fold {
	FOLD_UNSEEN,
	FOLD_NONE,
	FOLD_OPENMP,
	FOLD_MPI,
	FOLD_KERNEL,
	FOLD_COLLECTOR,
};

static enum fold fold_of(const struct profile *profile, uint32_t frame)
{
	const struct profile_function *function = profile_outermost(profile, frame);
	if (profile->modules.items[function->module].kind == MODULE_KERNEL)
		return FOLD_KERNEL;
	if (library_is_collector(base_name(profile->modules.items[function->module].path)))
		return FOLD_COLLECTOR;
	enum category category = category_of(profile_code_name(profile, function));
	return category == CATEGORY_OPENMP ? FOLD_OPENMP
	       : category == CATEGORY_MPI  ? FOLD_MPI
					   : FOLD_NONE;
}

const char **folds_list(struct match *match, const struct match_input *inputs)
{
	static const char *const names[] = {
		[FOLD_OPENMP] = "(OpenMP runtime)", "(MPI library)", "(kernel)", "(crossprof)"};
	AUTO_FREE enum fold *folds = xcalloc(match->rows.count, sizeof *folds);
	for (size_t run = 0; run < match->run_count; run++) {
		const struct profile *profile = inputs[run].profile;
		AUTO_FREE double *row_ns = xcalloc(match->rows.count, sizeof *row_ns);
		double large_ns = KERNEL_SHARE * profile_total_ns(profile);
		for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
			uint32_t row = match->placements[run][frame].row;
			if (row == NONE || folds[row] == FOLD_NONE)
				continue;
			enum fold own = fold_of(profile, frame);
			row_ns[row] += (double)profile->frames.items[frame].self_ns;
			bool stays = (own == FOLD_KERNEL && row_ns[row] >= large_ns) ||
				     (folds[row] && folds[row] != own);
			folds[row] = stays ? FOLD_NONE : own;
		}
	}
	const char **list = xcalloc(match->rows.count, sizeof(const char *));
	for (uint32_t row = 0; row < match->rows.count; row++)
		list[row] = intern(&match->strings, names[folds[row]]);
	return list;
}
