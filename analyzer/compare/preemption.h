// The part of a run's idle time in which its threads could have run, but had no CPU. Other
// programs had it, or the hypervisor, or the threads were crowded on some CPUs while others were
// free.
#pragma once

#include "compare/table.h"

/** As Time is, in the mean over @variant's runs. NAN if some run does not tell. */
double preemption_seconds(const struct table *table, uint32_t variant);

/** The rest of @run's idle time, or all of it if the run does not tell. */
double preemption_blocked_s(const struct run *run);

/** Whether @run lost clearly more that way than the luckiest of @variant's runs. */
bool preemption_disturbs(const variant_list *variants, uint32_t variant, uint32_t run);

/** Warn of the variants that lost much. */
void preemption_warn(struct table *table);
