// What each persistent request sends. That is worked out when the request is made, since its type
// and communicator may be freed before it is started. One thread may start another's request, so
// all share one table.
#pragma once

#include "messages/store.h"

/** Note that the request @handle sends @payload. */
void request_remember(mpi_word handle, const struct payload *payload);

void request_forget(mpi_word handle);

/**
 * Set @payload to that of the request that was @handle before it was started, and is @new_handle
 * now. Open MPI replaces a request whose last buffered message is still on its way.
 */
void request_recall(mpi_word handle, mpi_word new_handle, struct payload *payload);
