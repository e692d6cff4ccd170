#include "measures/rowtimes.h"

struct passage {
	const struct placement *placements;
	const struct thread_list *thread_list;
	row_times_visitor *visit;
	void *argument;
	struct tally rows;
	uint32_t next;
};

static void pass_thread(const weight_list *weights, bool sampled, void *argument)
{
	struct passage *passage = argument;
	ARRAY_EACH(weight, weights)
		if (passage->placements[weight->frame].row != NONE)
			tally_add(&passage->rows, passage->placements[weight->frame].row,
				  weight->weight_ns);
	if (passage->next < passage->thread_list->threads.count)
		passage->visit(&passage->thread_list->threads.items[passage->next++],
			       &passage->rows, passage->argument);
	tally_clear(&passage->rows);
}

struct error *row_times_visit(const struct table *table, uint32_t run,
			      const struct thread_list *thread_list, row_times_visitor *visit,
			      void *argument)
{
	const struct run *own = &table->variants->runs.items[run];
	struct passage passage = {.placements = table->match.placements[run],
				  .thread_list = thread_list,
				  .visit = visit,
				  .argument = argument,
				  .rows = tally_new(table->rows.count),
				  .next = 0};
	struct error *error = profile_each_thread(own->path, &own->profile, pass_thread, &passage);
	tally_fini(&passage.rows);
	return error;
}
