#include "count/samples.h"

static double samples_at(const struct count_results *results, uint32_t module,
			 enum count_sample_kind kind, const struct op *op)
{
	uint32_t count =
		map_get(&results->samples, count_sample_key(module, kind, op->listed->address));
	return count == NONE ? 0 : count;
}

struct function_samples samples_of_function(const struct counting *counting,
					    const struct count_results *results,
					    const struct counted_function *function)
{
	uint32_t module = counting_module_of(counting, function->hot->module);
	struct function_samples samples = {0};
	for (uint32_t i = 0; i < function->flow.count; i++) {
		const struct op *op = &function->ops[i];
		const struct probe *probe = &function->blocks[function->flow.block_of[i]].probe;
		double original = samples_at(results, module, COUNT_SAMPLE_ORIGINAL, op);
		double copy = samples_at(results, module, COUNT_SAMPLE_COPY, op);
		double added = samples_at(results, module, COUNT_SAMPLE_ADDED, op);
		samples.all += original + copy + added;
		// A sample falls on the instruction after the one that took the time. Before a call
		// in the original, or a probe's instruction in the copy, that is a jump of ours.
		samples.added += added + (op->role == OP_IN_PLACE ? original : 0);
		if (probe->kind != PROBE_NONE && probe->op == i &&
		    !function->blocks[function->flow.block_of[i]].is_copied_whole)
			samples.added += copy;
		samples.has_faults |= samples_at(results, module, COUNT_SAMPLE_FAULT, op) > 0;
	}
	return samples;
}

static bool ran_in_original(const struct counted_function *function,
			    const struct function_counts *counts, uint32_t op)
{
	uint32_t index = function->flow.block_of[op];
	const struct counted_block *block = &function->blocks[index];
	if (function->probes_every_op && block->is_code)
		return true;
	if (function->ops[op].role == OP_IN_PLACE && counts->least_runs[index])
		return true;
	return counts->original[index].runs && (!counts->is_probed[index] || op <= block->probe.op);
}

double samples_astray(const struct counting *counting, const struct count_results *results,
		      const struct counted_function *function, const struct function_counts *counts)
{
	uint32_t module = counting_module_of(counting, function->hot->module);
	double strays = 0;
	for (uint32_t i = 0; i < function->flow.count; i++)
		if (!ran_in_original(function, counts, i))
			strays += samples_at(results, module, COUNT_SAMPLE_ORIGINAL,
					     &function->ops[i]);
	return strays;
}
