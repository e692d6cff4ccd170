// The bytes that a rank gives to a call to send, and the partners that they are for.
//
// Only the arguments that matter in this rank are read: the others may hold anything. Data that is
// given in place counts as if it had a buffer of its own, and data for MPI_PROC_NULL does not
// count.
#pragma once

#include "messages/store.h"

/** Set @store's payload to that of @call, which has succeeded with @arguments. */
void payload_find(struct store *store, const struct call *call, const mpi_word *arguments);
