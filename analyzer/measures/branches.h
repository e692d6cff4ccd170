// One run's call tree, on its way into the tree of all variants.
//
// An OpenMP worker's path starts in the runtime, and does not show who started its region. The
// thread that did start it works in the region too, so its paths show that. If several paths start
// one region, the workers' time is divided among them as that thread's own is.
#pragma once

#include "base/map.h"

struct branch {
	uint32_t parent; // an earlier branch; NONE for the root, which is the first
	uint32_t name;
	double self_s;
	bool starts_region; // the OpenMP runtime called it
};

struct branches {
	ARRAY(struct branch) all;
	struct map by_step;
	uint32_t workers; // the branch in which the workers' paths start, or NONE
};

struct branches branches_new(void);
void branches_fini(struct branches *branches);

/** The branch with @name below @parent, which is added if it is new. */
uint32_t branches_step(struct branches *branches, uint32_t parent, uint32_t name);

/** Adds @self_s to the node with @name below @parent, and returns that node. The root is 0. */
typedef uint32_t branch_receiver(void *argument, uint32_t parent, uint32_t name, double self_s);

/** Give every branch to @receive, with the workers' under the paths that started their regions. */
void branches_copy(const struct branches *branches, branch_receiver *receive, void *argument);
