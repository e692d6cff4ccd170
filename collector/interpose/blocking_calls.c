// The wrappers that only `--waits` has. See waits.h.
//
// On both processors, up to six integers and pointers are passed in registers whatever their types.
// So one signature serves all these calls, and assembler names keep it apart from libc's headers.

#include "interpose/real.h"
#include "interpose/redirect.h"
#include "interpose/waits.h"

#include <stdarg.h>
#include <stdio.h>

// Each symbol, and the call under which its time is shown.
// clang-format off
#define TIMED(X) \
	X(read, read) X(__read_chk, read) X(pread, pread) X(pread64, pread) \
	X(__pread_chk, pread) X(__pread64_chk, pread) X(readv, readv) X(preadv, preadv) \
	X(preadv64, preadv) \
	X(write, write) X(pwrite, pwrite) X(pwrite64, pwrite) X(writev, writev) \
	X(pwritev, pwritev) X(pwritev64, pwritev) \
	X(recv, recv) X(__recv_chk, recv) X(recvfrom, recvfrom) X(recvmsg, recvmsg) \
	X(send, send) X(sendto, sendto) X(sendmsg, sendmsg) X(accept, accept) \
	X(accept4, accept) X(connect, connect) \
	X(open, open) X(open64, open) X(__open_2, open) X(__open64_2, open) X(openat, openat) \
	X(openat64, openat) X(creat, creat) X(creat64, creat) \
	X(fsync, fsync) X(fdatasync, fdatasync) X(sync, sync) X(syncfs, syncfs) \
	X(msync, msync) X(flock, flock) X(lockf, lockf) X(lockf64, lockf) \
	X(ftruncate, ftruncate) X(ftruncate64, ftruncate) X(posix_fallocate, posix_fallocate) \
	X(posix_fallocate64, posix_fallocate) X(sendfile, sendfile) X(sendfile64, sendfile) \
	X(rename, rename) X(unlink, unlink) X(fcntl, fcntl) X(fcntl64, fcntl) \
	X(fallocate, posix_fallocate) X(fallocate64, posix_fallocate) \
	X(aio_suspend, aio_suspend) X(aio_suspend64, aio_suspend) \
	X(fopen, fopen) X(fopen64, fopen) X(freopen, freopen) X(freopen64, freopen) \
	X(fclose, fclose) X(fflush, fflush) X(fread, fread) X(__fread_chk, fread) \
	X(fread_unlocked, fread) X(fwrite, fwrite) X(fwrite_unlocked, fwrite) X(fgets, fgets) \
	X(__fgets_chk, fgets) X(fputs, fputs) X(puts, puts) X(__uflow, fgetc) \
	X(__overflow, fputc) X(getline, getline) X(getdelim, getline) X(__getdelim, getline) \
	X(fseek, fseek) X(fseeko, fseek) X(fseeko64, fseek) \
	X(vfprintf, fprintf) X(__vfprintf_chk, fprintf) X(vprintf, printf) \
	X(__vprintf_chk, printf) X(vfscanf, fscanf) X(__isoc99_vfscanf, fscanf) \
	X(__isoc23_vfscanf, fscanf) X(vscanf, scanf) X(__isoc99_vscanf, scanf) \
	X(__isoc23_vscanf, scanf) X(getchar, fgetc) X(putchar, fputc) \
	X(sleep, sleep) X(usleep, usleep) X(nanosleep, nanosleep) X(thrd_sleep, nanosleep) \
	X(clock_nanosleep, clock_nanosleep) X(pause, pause) X(poll, poll) X(__poll_chk, poll) \
	X(select, select) X(epoll_wait, epoll_wait) \
	X(pthread_mutex_timedlock, pthread_mutex_timedlock) \
	X(pthread_mutex_clocklock, pthread_mutex_timedlock) X(mtx_lock, pthread_mutex_lock) \
	X(pthread_rwlock_rdlock, pthread_rwlock_rdlock) \
	X(pthread_rwlock_wrlock, pthread_rwlock_wrlock) \
	X(pthread_cond_wait, pthread_cond_wait) X(cnd_wait, pthread_cond_wait) \
	X(pthread_cond_timedwait, pthread_cond_timedwait) \
	X(pthread_cond_clockwait, pthread_cond_timedwait) \
	X(pthread_barrier_wait, pthread_barrier_wait) X(pthread_join, pthread_join) \
	X(thrd_join, pthread_join) X(sem_wait, sem_wait) X(sem_timedwait, sem_timedwait) \
	X(wait, wait) X(waitpid, waitpid) X(waitid, waitid) X(wait3, wait4) X(wait4, wait4) \
	X(system, system) X(pclose, pclose)
#define TIMED_IF_SLOW(X) \
	X(fgetc, fgetc) X(getc, fgetc) X(fputc, fputc) X(putc, fputc) \
	X(pthread_mutex_lock, pthread_mutex_lock)
// clang-format on

typedef long any_call(long, ...);

#define SYMBOL_NUMBER(symbol, call) SYMBOL_##symbol,
#define SYMBOL_NAME(symbol, call) #symbol,
enum symbol {
	TIMED(SYMBOL_NUMBER) TIMED_IF_SLOW(SYMBOL_NUMBER) SYMBOLS
};

static any_call *_Atomic addresses[SYMBOLS];

static inline any_call *next(enum symbol symbol)
{
	static const char *const names[] = {TIMED(SYMBOL_NAME) TIMED_IF_SLOW(SYMBOL_NAME)};
	if (!addresses[symbol])
		addresses[symbol] = (any_call *)redirect_original(names[symbol]);
	return addresses[symbol];
}

#define WRAPPER(symbol, parameters)                                                                \
	EXPORT long timed_##symbol parameters __asm__(#symbol);                                    \
	long timed_##symbol parameters

#define TIMED_WRAPPER(symbol, call)                                                                \
	WRAPPER(symbol, (long a, long b, long c, long d, long e, long f))                          \
	{                                                                                          \
		return WAITING(CALL_##call, next(SYMBOL_##symbol)(a, b, c, d, e, f));              \
	}
TIMED(TIMED_WRAPPER)

// A function with a variable list of arguments hands it to its twin that takes a va_list.
#define LIST_WRAPPER(symbol, twin, call, parameters, ...)                                          \
	WRAPPER(symbol, parameters)                                                                \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, format);                                                            \
		long result = WAITING(CALL_##call, next(SYMBOL_##twin)(__VA_ARGS__, rest));        \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}
LIST_WRAPPER(fprintf, vfprintf, fprintf, (long file, long format, ...), file, format)
LIST_WRAPPER(__fprintf_chk, __vfprintf_chk, fprintf, (long file, long level, long format, ...),
	     file, level, format)
LIST_WRAPPER(printf, vprintf, printf, (long format, ...), format)
LIST_WRAPPER(__printf_chk, __vprintf_chk, printf, (long level, long format, ...), level, format)
LIST_WRAPPER(fscanf, vfscanf, fscanf, (long file, long format, ...), file, format)
LIST_WRAPPER(__isoc99_fscanf, __isoc99_vfscanf, fscanf, (long file, long format, ...), file, format)
LIST_WRAPPER(__isoc23_fscanf, __isoc23_vfscanf, fscanf, (long file, long format, ...), file, format)
LIST_WRAPPER(scanf, vscanf, scanf, (long format, ...), format)
LIST_WRAPPER(__isoc99_scanf, __isoc99_vscanf, scanf, (long format, ...), format)
LIST_WRAPPER(__isoc23_scanf, __isoc23_vscanf, scanf, (long format, ...), format)

// These are called too often to read the clock each time, so they first see if they can block.

static long get_character(enum symbol symbol, FILE *file)
{
	if (file->_IO_read_ptr < file->_IO_read_end)
		return next(symbol)((long)file);
	return WAITING(CALL_fgetc, next(symbol)((long)file));
}

static long put_character(enum symbol symbol, long character, FILE *file)
{
	if (file->_IO_write_ptr < file->_IO_write_end)
		return next(symbol)(character, file);
	return WAITING(CALL_fputc, next(symbol)(character, file));
}

WRAPPER(fgetc, (FILE * file))
{
	return get_character(SYMBOL_fgetc, file);
}

WRAPPER(getc, (FILE * file))
{
	return get_character(SYMBOL_getc, file);
}

WRAPPER(fputc, (long character, FILE *file))
{
	return put_character(SYMBOL_fputc, character, file);
}

WRAPPER(putc, (long character, FILE *file))
{
	return put_character(SYMBOL_putc, character, file);
}

/**
 * The mutex is only looked at. Trying it first would be a second call, with effects of its own: in
 * glibc 2.36 that leaves an unrecoverable mutex locked.
 */
WRAPPER(pthread_mutex_lock, (pthread_mutex_t * mutex))
{
	any_call *lock = next(SYMBOL_pthread_mutex_lock);
	if (!__atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED))
		return lock((long)mutex);
	return WAITING(CALL_pthread_mutex_lock, lock((long)mutex));
}
