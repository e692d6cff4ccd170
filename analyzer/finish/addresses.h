// The distinct addresses of a run, grouped by origin. They are resolved in sorted order once all
// are known, so that the profile's ids do not depend on which worker saw an address first.
#pragma once

#include "base/wire.h"
#include "finish/address_table.h"
#include "finish/origin.h"
#include "symbols/resolver.h"

/** A zeroed set is empty. */
struct address_set {
	struct interner strings;
	struct map by_key;
	ARRAY(struct origin_addresses {
		struct origin origin;
		address_list addresses; // may hold duplicates
		uint32_t distinct;      // the number of addresses when duplicates were last removed
		uint32_t module;        // the profile's module, once resolved
	})
	origins;
};

void address_set_fini(struct address_set *address_set);

/** Add the origins and addresses at the end of a first-pass @answer (see scan.h). */
void address_set_add(struct address_set *address_set, struct cursor *answer);

/**
 * Resolve every address, and pack the resulting struct address_table into @table. @sizes has the
 * figures that do not concern addresses.
 */
struct error *address_set_resolve(struct address_set *address_set, struct resolver *resolver,
				  const char *run, struct address_table_sizes sizes,
				  struct buffer *table);

/** The module of the origin with @key, or NONE. Call address_set_resolve() first. */
uint32_t address_set_module(const struct address_set *address_set, const char *key);

/** The profile's module for the file that a process of @run has @recorded. */
uint32_t module_of_file(struct resolver *resolver, const char *run,
			const struct raw_module *recorded);
