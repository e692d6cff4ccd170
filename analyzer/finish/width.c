#include "finish/width.h"

void width_fini(struct width *width)
{
	free(width->events.items);
}

void width_add_worker(struct width *width, uint64_t start_ns, uint64_t end_ns,
		      const uint8_t *affinity, size_t affinity_size)
{
	ARRAY_PUSH(&width->events, (struct width_event){start_ns, 1});
	ARRAY_PUSH(&width->events,
		   (struct width_event){end_ns > start_ns ? end_ns : start_ns + 1, -1});
	for (size_t i = 0; i < affinity_size && i < sizeof width->cpus; i++)
		width->cpus[i] |= affinity[i];
}

static int compare_events(const void *a, const void *b)
{
	const struct width_event *left = a, *right = b;
	return left->time_ns != right->time_ns ? ORDER(left->time_ns, right->time_ns)
					       : ORDER(left->change, right->change);
}

uint64_t width_value(struct width *width, uint64_t *workers)
{
	ARRAY_SORT(&width->events, compare_events);
	int64_t alive = 0, most = 0;
	ARRAY_EACH(event, &width->events)
		if ((alive += event->change) > most)
			most = alive;
	*workers = (uint64_t)most;
	int64_t cpus = 0;
	for (size_t i = 0; i < sizeof width->cpus; i++)
		cpus += __builtin_popcount(width->cpus[i]);
	return (uint64_t)(cpus && cpus < most ? cpus : most);
}
