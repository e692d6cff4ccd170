// The rules that rest on call paths: threads and ranks that wait, and time in libraries.
#pragma once

#include "findings/search.h"

/** One thread runs a function, or code outside the regions, while its team waits. */
void find_serial_code(struct search *search);

/** The busiest rank works for longer than the mean. */
void find_uneven_ranks(struct search *search);

/** A region's busiest thread works for longer than the mean. */
void find_uneven_regions(struct search *search);

/** Even the rank that waits least spends much time in MPI. */
void find_mpi_time(struct search *search);

/** One variant spends far more time than the other in some kind of library. */
void find_costly_libraries(struct search *search);
