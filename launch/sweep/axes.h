// The ways in which a sweep's variants differ, as its file lists them.
#pragma once

#include "sweep/plan.h"

struct choice {
	const char *label; // The label is safe in a folder's name. NULL adds nothing to the name.
	const struct node *place;
	variable_list variables;
	bool has_scripts;
	struct scripts scripts;
};

struct axis {
	ARRAY(struct choice) choices; // An axis has at least one choice.
};

struct axes {
	ARRAY(struct axis) list;
	uint32_t build_axes;       // the number of axes, from the first, that affect the build
	ARRAY(const char *) names; // the names of all variables
};

/** Fill the zeroed @axes. */
struct error *axes_read(struct axes *axes, struct plan *plan);
void axes_fini(struct axes *axes);
