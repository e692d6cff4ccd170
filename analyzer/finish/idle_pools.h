// A maths library may start a pool of threads as it is loaded, which spin for a while in case work
// comes. OpenBLAS does so in every NumPy script. A thread that does nothing else is no worker.
#pragma once

#include "base/tally.h"
#include "finish/address_table.h"
#include "raw/reader.h"
#include "symbols/resolver.h"

/** Set `polls` in the @infos of the addresses of @resolver. */
void idle_pools_mark(const struct resolver *resolver, struct address_info *infos);

/** Whether @thread is such a one, which started at @routine and has its samples in @addresses. */
bool idle_pool_holds(const struct address_table *table, const struct raw_thread *thread,
		     uint32_t routine, const struct tally *addresses);
