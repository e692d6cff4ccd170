#include "finish/mpi_span.h"

void mpi_span_bound(struct mpi_span *span, const struct raw_leaf *seen, enum mpi_phase phase)
{
	if (phase == MPI_PHASE_INIT && seen->last_ms > span->last_in_init_ms)
		span->last_in_init_ms = seen->last_ms;
	if (phase == MPI_PHASE_FINALIZE &&
	    (!span->first_in_finalize_ms || seen->first_ms < span->first_in_finalize_ms))
		span->first_in_finalize_ms = seen->first_ms;
}

static void note_within(struct mpi_span *span, uint32_t time_ms)
{
	if (!span->first_ms || time_ms < span->first_ms)
		span->first_ms = time_ms;
	if (time_ms > span->last_ms)
		span->last_ms = time_ms;
}

uint64_t mpi_span_take(struct mpi_span *span, const struct raw_leaf *seen, enum mpi_phase phase)
{
	uint32_t from_ms = span->last_in_init_ms;
	uint32_t to_ms = span->first_in_finalize_ms ? span->first_in_finalize_ms : UINT32_MAX;
	if (phase != MPI_PHASE_NONE || seen->last_ms < from_ms || seen->first_ms > to_ms ||
	    to_ms < from_ms)
		return 0;
	if (seen->first_ms >= from_ms)
		note_within(span, from_ms = seen->first_ms);
	if (seen->last_ms <= to_ms)
		note_within(span, to_ms = seen->last_ms);
	if (from_ms == seen->first_ms && to_ms == seen->last_ms)
		return seen->weight_ns;
	// Only the path's first and last samples are timed, so its weight is spread evenly.
	return (uint64_t)((double)seen->weight_ns * (to_ms - from_ms) /
			  (seen->last_ms - seen->first_ms));
}
