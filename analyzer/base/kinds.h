// The words that names/ and profile/ share: what a function is written in, what kind of work it
// does, and what code without a name is called.
#pragma once

enum language {
	LANGUAGE_UNKNOWN,
	LANGUAGE_C,
	LANGUAGE_CXX,
	LANGUAGE_FORTRAN,
	LANGUAGES,
};

/** Profiles store times in this order. */
enum category {
	CATEGORY_APPLICATION,
	CATEGORY_MPI,
	CATEGORY_OPENMP,
	CATEGORY_MATH,
	CATEGORY_MEMORY,
	CATEGORY_IO,
	CATEGORY_SYSTEM,
	CATEGORY_OTHER,
	CATEGORIES,
};

/** What a compiler said of a loop or a call. The reasons are in the order of their weight. */
enum remark_kind {
	REMARK_VECTORISED,
	REMARK_DEPENDENCE, // through memory, at a known distance
	REMARK_CALL,
	REMARK_OVERLAP,     // The compiler cannot tell that two accesses are apart.
	REMARK_REDUCTION,   // floating-point operations must stay in their order
	REMARK_RECURRENCE,  // a value passes between iterations, and is no known reduction
	REMARK_CHEAP_MODEL, // Vectors would need more code than this level of optimisation allows.
	REMARK_UNKNOWN_COUNT,
	REMARK_BRANCHES,
	REMARK_ACCESS, // strided or indexed
	REMARK_UNPROFITABLE,
	REMARK_OTHER,
	REMARK_REFUSED,       // the verdict that follows the reasons
	REMARK_NO_DEFINITION, // The compiler lacked a callee's body.
	REMARK_NOT_INLINED,   // The compiler did not inline a call.
	REMARK_KINDS,
};

/** The names by which a function's category is told. */
struct code_name {
	const char *library; // the base name of its file
	const char *symbol;
	const char *aliases; // other symbols at its address, separated by spaces; or NULL
};

#define NAME_UNKNOWN_FUNCTION "unknown_function"
#define NAME_UNKNOWN_KERNEL "unknown_kernel_region"
#define NAME_UNSAMPLED "unsampled"
#define NAME_UNKNOWN_MODULE "Unknown module"
#define NAME_BINARY "binary"
#define NAME_PATH_INCOMPLETE "path_incomplete"
#define NAME_PATH_TOO_DEEP "path_too_deep"
#define NAME_BARRIER "omp_barrier"
#define NAME_STANDSTILL "standstill"
