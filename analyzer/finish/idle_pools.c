#include "finish/idle_pools.h"

#include "base/text.h"
#include "profile/launches.h"

void idle_pools_mark(const struct resolver *resolver, struct address_info *infos)
{
	for (uint32_t id = 0; id < resolver->addresses.count; id++)
		infos[id].polls = infos[id].category == CATEGORY_MATH &&
				  starts_with_any(resolver_outermost(resolver, id)->name,
						  "blas_thread_server sched_yield@");
}

bool idle_pool_holds(const struct address_table *table, const struct raw_thread *thread,
		     uint32_t routine, const struct tally *addresses)
{
	if (table->infos[routine].category != CATEGORY_MATH)
		return false;
	uint64_t all_ns = 0, work_ns = 0;
	ARRAY_EACH(address, &addresses->touched) {
		const struct address_info *info = &table->infos[*address];
		// In a stripped library the loop has no name, but is still where the thread began.
		bool waits = info->polls || info->frame == table->infos[routine].frame ||
			     info->category == CATEGORY_SYSTEM;
		all_ns += addresses->sums[*address];
		work_ns += waits ? 0 : addresses->sums[*address];
	}
	// One sample among several may have fallen on the thread's setting itself up.
	bool is_one_sample = thread->samples > 2 && work_ns < 3 * all_ns / (2 * thread->samples);
	return !work_ns || is_one_sample ||
	       !thread_is_worker(ROLE_OTHER, work_ns, table->sizes.longest_thread_ns);
}
