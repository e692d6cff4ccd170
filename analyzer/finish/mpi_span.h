// The part of a process's life between MPI_Init and MPI_Finalize, estimated from its call paths.
//
// The collector notes when MPI_Finalize is called, unless MPI is linked statically. It cannot
// interpose MPI_Init, because programs look that symbol up to learn whether they have MPI. Both
// calls mostly sleep and so have few samples, which is why the samples outside them bound the span.
#pragma once

#include "finish/address_table.h"
#include "raw/reader.h"

/** Times count from the start of the process. A zeroed span covers the whole process. */
struct mpi_span {
	uint32_t last_in_init_ms; // 0 if no sample fell in MPI_Init
	uint32_t first_in_finalize_ms;
	uint32_t first_ms; // of the first sample within the span; 0 until there is one
	uint32_t last_ms;
};

/** Narrow the span by the path @seen. Call it for each of the main thread's weighted paths. */
void mpi_span_bound(struct mpi_span *span, const struct raw_leaf *seen, enum mpi_phase phase);

/** The part of @seen's weight that lies within the span. The span must be fully bounded. */
uint64_t mpi_span_take(struct mpi_span *span, const struct raw_leaf *seen, enum mpi_phase phase);
