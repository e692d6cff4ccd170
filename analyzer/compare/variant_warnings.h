// The warnings of single variants, each said once for all that share it.
#pragma once

#include "compare/table.h"

/** A zeroed struct variant_warnings is empty. */
struct variant_warnings {
	struct interner topics; // numbered as `all` is
	ARRAY(struct shared_warning {
		struct warning first;
		index_list variants;
		bool figures_differ;
	})
	all;
};

void variant_warnings_add(struct variant_warnings *list, uint32_t variant,
			  const struct warning *warning);

/** Move them to @table. Among several variants, each starts with the names of those it concerns. */
void variant_warnings_tell(struct variant_warnings *list, struct table *table);
