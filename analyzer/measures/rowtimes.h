// Each thread's time by row of the function table, one thread after another.
#pragma once

#include "base/tally.h"
#include "compare/table.h"
#include "profile/thread_list.h"

/** @rows is by table_row.number, in nanoseconds. */
typedef void row_times_visitor(const struct listed_thread *thread, const struct tally *rows,
			       void *argument);

/** @thread_list is that of @run. */
struct error *row_times_visit(const struct table *table, uint32_t run,
			      const struct thread_list *thread_list, row_times_visitor *visit,
			      void *argument);
