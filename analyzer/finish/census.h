// The distinct addresses of a run. They are named in sorted order, once all are known, so that the
// profile's ids do not depend on which worker saw one first.
#pragma once

#include "base/wire.h"
#include "finish/origin.h"
#include "symbols/resolver.h"

/** Zeroed, it is empty. */
struct census {
	struct interner strings;
	struct map by_key;
	ARRAY(struct census_origin {
		struct origin origin;
		ARRAY(uint64_t) addresses; // with repeats
		uint32_t distinct;         // when those were last removed
		uint32_t module;           // the profile's, once named
	})
	origins;
};

void census_fini(struct census *census);

/** Take the origins that end a scan's @answer. */
void census_add(struct census *census, struct cursor *answer);

/** Resolve every address, and pack the dictionary. */
struct error *census_name(struct census *census, struct resolver *resolver,
			  struct buffer *dictionary);

/** After that: the module of the origin with @key, or NONE. */
uint32_t census_module(const struct census *census, const char *key);
