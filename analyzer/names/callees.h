// The library functions whose calls in hot code have a known remedy.
#pragma once

enum callee_kind {
	CALLEE_OTHER,
	CALLEE_ROOT,         // an instruction does its work, but only the function sets errno
	CALLEE_MATHS,        // the vector maths libraries have it
	CALLEE_SINCOS,       // what compilers make of a sine and a cosine of one angle
	CALLEE_VECTOR_MATHS, // a function of a vector maths library
	CALLEE_EXTREME,      // an instruction does its work, but only the function minds NaNs
	CALLEE_ROUNDS,       // x86-64 has had an instruction for it since SSE4.1
	CALLEE_COMPLEX,      // multiplies or divides complex numbers, and minds infinities
	CALLEE_THREAD_LOCAL, // finds a shared library's thread-local variable
	// The rest may serve a Fortran temporary.
	CALLEE_ALLOCATES, // allocates or frees memory
	CALLEE_COPIES,    // a Fortran array, for the compiler
	CALLEE_MOVES,     // memcpy() and its kin
};

/** @name is that in the source, without @plt or libc's prefixes. */
enum callee_kind callee_kind_of(const char *name);

/** A sort of run-time check. */
struct check {
	const char *callees;   // how the symbols that it calls begin, between spaces
	const char *name;      // as the user knows it
	const char *off_flags; // that turn it off, if they come last
};

/** The check that calls @symbol, or NULL. */
const struct check *check_of_callee(const char *symbol);
