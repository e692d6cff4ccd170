// The numbers that findings and views share, worked out once from a table's profiles.
//
// None depends on the baseline. What only one view needs, such as a call tree, has a header of its
// own in this folder, and is worked out when that view is asked for.
#pragma once

#include "measures/hotspots.h"
#include "measures/messages.h"
#include "measures/overheads.h"
#include "measures/run_metrics.h"
#include "measures/waits.h"

/** A zeroed struct measures is empty. */
struct measures {
	const struct table *table;
	struct run_metrics *runs; // by run
	struct hotspots loops;
	struct hotspots code; // each hot function's code as a whole
	struct waits waits;
	struct overheads overheads;
	struct messages messages;
};

/** Fill the zeroed @measures. @table must outlive them. Call measures_fini() whatever the result.
 */
struct error *measures_load(struct measures *measures, const struct table *table);
void measures_fini(struct measures *measures);

/** The mean over @variant's runs of the Time in @category. */
double measures_category_s(const struct measures *measures, uint32_t variant,
			   enum category category);

/** The mean over @variant's runs of @measure. */
double measures_mean(const struct measures *measures, uint32_t variant, enum measure measure);

/** The metrics of the run that stands for @variant. */
static inline const struct run_metrics *measures_of_variant(const struct measures *measures,
							    uint32_t variant)
{
	return &measures->runs[measures->table->variants->items[variant].first_run];
}
