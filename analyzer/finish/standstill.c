#include "finish/standstill.h"

#include <math.h>

void standstill_fini(struct standstill *standstill)
{
	width_fini(&standstill->width);
	map_fini(&standstill->by_node);
	free(standstill->waits.items);
	*standstill = (struct standstill){0};
}

void standstill_add(struct standstill *standstill, uint32_t node, enum wait_target target,
		    double weight_ns)
{
	uint32_t *index = map_at(&standstill->by_node, node);
	if (*index == NONE)
		*index = ARRAY_PUSH(&standstill->waits,
				    (struct standstill_wait){.node = node, .target = target});
	standstill->waits.items[*index].weight_ns += weight_ns;
	standstill->total_ns[target] += weight_ns;
}

void standstill_share(struct standstill *standstill, struct paths *waits)
{
	if (!standstill->waits.count)
		return;
	uint64_t workers;
	double cpus = fmax((double)width_value(&standstill->width, &workers), 1);
	double outside_ns = fmin(standstill->total_ns[WAIT_OUTSIDE], standstill->length_ns);
	const double share_ns[WAIT_TARGETS] = {
		[WAIT_OUTSIDE] = outside_ns, [WAIT_IN_JOB] = standstill->length_ns - outside_ns};
	ARRAY_EACH(wait, &standstill->waits)
		if (wait->weight_ns > 0)
			waits->nodes.items[wait->node].self_ns +=
				(uint64_t)(cpus * share_ns[wait->target] * wait->weight_ns /
					   standstill->total_ns[wait->target]);
}
