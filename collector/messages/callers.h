// Whose call it is. MPI makes calls of its own through the same names, as when it opens a file, and
// those are known by their return address. So no depth is kept, which an error handler that jumps
// or throws would leave wrong, and which would hide the calls of the program's callbacks.
//
// A call from Fortran, or through another tool, is followed up the stack to the program's code, by
// the rules of the sampler's unwinder.
#pragma once

#include "messages/store.h"

/** The site of @call, which was made with @frame. It is NULL if MPI made the call itself. */
struct site *caller_find(struct store *store, const struct call *call, struct call_frame frame);
