// Running binutils' objdump. It is given raw bytes instead of a binary, so that one process serves
// all binaries of an architecture, reads no symbols, and sees exactly the code that ran.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "code/listing.h"
#include "profile/rows.h"

/** Fill the empty @instructions. Addresses count from the start of @code. */
struct error *objdump_disassemble(int machine, const struct buffer *code, struct interner *texts,
				  instruction_list *instructions);
