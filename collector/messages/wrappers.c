// A wrapper for each call of the table. It is exported as crossprof_MPI_Send or the like, which no
// program asks for, so that even a stripped collector names the call in a sampled path.

#include "interpose/real.h"
#include "messages/calls.h"

// On AArch64, clang's __builtin_dwarf_cfa() gives the frame pointer instead.
#if defined(__clang__) && defined(__aarch64__)
#define CALLERS_STACK_POINTER 0
#else
#define CALLERS_STACK_POINTER (uintptr_t) __builtin_dwarf_cfa()
#endif

#define PARAMETERS_0 void
#define PARAMETERS_1 mpi_word a0
#define PARAMETERS_2 PARAMETERS_1, mpi_word a1
#define PARAMETERS_3 PARAMETERS_2, mpi_word a2
#define PARAMETERS_4 PARAMETERS_3, mpi_word a3
#define PARAMETERS_5 PARAMETERS_4, mpi_word a4
#define PARAMETERS_6 PARAMETERS_5, mpi_word a5
#define PARAMETERS_7 PARAMETERS_6, mpi_word a6
#define PARAMETERS_8 PARAMETERS_7, mpi_word a7
#define PARAMETERS_9 PARAMETERS_8, mpi_word a8
#define PARAMETERS_10 PARAMETERS_9, mpi_word a9
#define PARAMETERS_11 PARAMETERS_10, mpi_word a10
#define PARAMETERS_12 PARAMETERS_11, mpi_word a11
#define PARAMETERS_13 PARAMETERS_12, mpi_word a12

#define KEEP_0(list)
#define KEEP_1(list) KEEP_0(list)(list)[0] = a0;
#define KEEP_2(list) KEEP_1(list)(list)[1] = a1;
#define KEEP_3(list) KEEP_2(list)(list)[2] = a2;
#define KEEP_4(list) KEEP_3(list)(list)[3] = a3;
#define KEEP_5(list) KEEP_4(list)(list)[4] = a4;
#define KEEP_6(list) KEEP_5(list)(list)[5] = a5;
#define KEEP_7(list) KEEP_6(list)(list)[6] = a6;
#define KEEP_8(list) KEEP_7(list)(list)[7] = a7;
#define KEEP_9(list) KEEP_8(list)(list)[8] = a8;
#define KEEP_10(list) KEEP_9(list)(list)[9] = a9;
#define KEEP_11(list) KEEP_10(list)(list)[10] = a10;
#define KEEP_12(list) KEEP_11(list)(list)[11] = a11;
#define KEEP_13(list) KEEP_12(list)(list)[12] = a12;

#define DEFINE_WRAPPER(name, words, shape, flags)                                                  \
	EXPORT int crossprof_MPI_##name(PARAMETERS_##words);                                       \
	int crossprof_MPI_##name(PARAMETERS_##words)                                               \
	{                                                                                          \
		struct invocation invocation;                                                      \
		KEEP_##words(invocation.arguments) invocation.frame = (struct call_frame){         \
			(uintptr_t)__builtin_return_address(0), CALLERS_STACK_POINTER,             \
			*(uintptr_t *)__builtin_frame_address(0)};                                 \
		return messages_pass(&calls[CALL_##name], &invocation);                            \
	}
MPI_CALLS(DEFINE_WRAPPER)

#define DESCRIBE(name, word_count, its_shape, its_flags)                                           \
	{.words = (word_count),                                                                    \
	 .shape = SHAPE_##its_shape,                                                               \
	 .flags = (its_flags),                                                                     \
	 .profiling_name = "PMPI_" #name,                                                          \
	 .wrapper = (void (*)(void))crossprof_MPI_##name},
struct call calls[CALL_COUNT] = {MPI_CALLS(DESCRIBE)};
