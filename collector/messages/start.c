// Starting to count. MPI_Init is exported, since it is the first that we hear of an MPI that the
// program has loaded for itself, as Python does.

#include "interpose/real.h"
#include "messages/file.h"
#include "messages/library.h"
#include "messages/messages.h"
#include "messages/store.h"
#include "sigsafe/io_lock.h"
#include "sigsafe/process.h"

// This is MPI_ERR_OTHER in Open MPI, and some error in any MPI.
#define NO_MPI_ERROR 16

// The resolver of an IFUNC runs before any constructor. See interpose/redirect.c.
typedef void plain_function(void);

__attribute__((used)) static plain_function *resolve_wrap(void)
{
	library_wrap();
	return library_wrap;
}

plain_function messages_wrap_early __attribute__((ifunc("resolve_wrap"), visibility("hidden")));

static void wrap_under_lock(void)
{
	sys_sigset mask = sys_block_signals();
	if (io_lock_acquire(PATIENT)) {
		messages_wrap_early();
		io_lock_release();
	}
	sys_restore_signals(mask);
}

void messages_start(void)
{
	message_file_start();
	process.before_end = message_file_write;
	mpi.is_wanted = stores_init();
	if (mpi.is_wanted)
		wrap_under_lock();
	else
		mpi.state = MESSAGES_NO_MEMORY;
}

typedef int init_function(mpi_word, mpi_word, mpi_word, mpi_word);

static init_function *find_init(const char *name, const void *caller)
{
	int saved_errno = errno;
	if (process_is_ours() && mpi.is_wanted)
		wrap_under_lock();
	init_function *next = real_find_for(name, caller);
	errno = saved_errno;
	return next;
}

// MPI_Init takes only two arguments, and ignores the registers of the others.
#define DEFINE_INIT(name)                                                                          \
	EXPORT init_function name;                                                                 \
	int name(mpi_word count, mpi_word words, mpi_word wanted, mpi_word provided)               \
	{                                                                                          \
		init_function *next = find_init(#name, __builtin_return_address(0));               \
		return next ? next(count, words, wanted, provided) : NO_MPI_ERROR;                 \
	}

DEFINE_INIT(MPI_Init)
DEFINE_INIT(PMPI_Init)
DEFINE_INIT(MPI_Init_thread)
DEFINE_INIT(PMPI_Init_thread)
