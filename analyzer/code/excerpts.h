// The text that a profile keeps of its hot code, so that it can be shown once the files are gone.
#pragma once

#include "code/hot_nest.h"

/** Zero it, and set the first two. Functions are added hottest first, until the room is used. */
struct excerpts {
	struct sources *sources;
	uint64_t hot_ns; // the least time of a loop or a frame that is kept
	uint32_t instructions;
	struct map lines; // the source lines already written, by file and line
};

/** Write the instructions of @hot's hot loops, and of its hot blocks outside them. */
void excerpts_add_instructions(struct excerpts *excerpts, const struct hot_nest *hot);

/** Write the source of its hot frames. */
void excerpts_add_source(struct excerpts *excerpts, const struct hot_nest *hot);
