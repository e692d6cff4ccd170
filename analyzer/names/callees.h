// The library functions whose calls in hot code have a known remedy.
#pragma once

enum callee_kind {
	CALLEE_OTHER,
	CALLEE_ROOT,         // an instruction does its work, but only the function sets errno
	CALLEE_MATHS,        // the vector maths libraries have it
	CALLEE_VECTOR_MATHS, // a function of a vector maths library
	CALLEE_ALLOCATES,    // allocates or frees memory
	CALLEE_COPIES,       // a Fortran array, for the compiler
	CALLEE_MOVES,        // memcpy() and its kin
};

/** @name is that in the source, without @plt or libc's prefixes. */
enum callee_kind callee_kind_of(const char *name);
