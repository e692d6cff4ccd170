// Telling, by their spelling, the symbols that are names of one function.
#pragma once

#include <stdbool.h>

/**
 * A key that is equal for a constructor's variants, a function and its clones, and spellings such
 * as mpi_send_, MPI_SEND and PMPI_Send. The caller frees it.
 */
char *alias_key(const char *symbol);

/** Whether @symbol names a function of the source, and not one that a compiler made for its ends.
 */
bool alias_may_be_folded(const char *symbol);
