// The calls that `--waits` tells apart. Raw files hold their numbers, so new ones go at the end.
//
// `standstill` is no call. It is the root of a path for the part of a wait in which no thread of
// the process ran, and one was waiting for something outside the job.
#pragma once

#include <stdbool.h>

// clang-format off
#define BLOCKING_CALLS(X) \
	X(read) X(pread) X(readv) X(preadv) X(write) X(pwrite) X(writev) X(pwritev) \
	X(recv) X(recvfrom) X(recvmsg) X(send) X(sendto) X(sendmsg) X(accept) X(connect) \
	X(open) X(openat) X(creat) X(close) X(fsync) X(fdatasync) X(sync) X(syncfs) X(msync) \
	X(flock) X(lockf) X(ftruncate) X(posix_fallocate) X(sendfile) X(rename) X(unlink) \
	X(fopen) X(freopen) X(fclose) X(fflush) X(fread) X(fwrite) X(fgets) X(fputs) X(puts) \
	X(fgetc) X(fputc) X(getline) X(fprintf) X(printf) X(fscanf) X(scanf) X(fseek) \
	X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(pause) X(sigsuspend) X(sigtimedwait) \
	X(poll) X(ppoll) X(select) X(pselect) X(epoll_wait) X(epoll_pwait) \
	X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_rwlock_rdlock) \
	X(pthread_rwlock_wrlock) X(pthread_cond_wait) X(pthread_cond_timedwait) \
	X(pthread_barrier_wait) X(pthread_join) X(sem_wait) X(sem_timedwait) X(futex) \
	X(wait) X(waitpid) X(waitid) X(wait4) X(system) X(pclose) \
	X(standstill) X(fcntl) X(aio_suspend)
// clang-format on

#define BLOCKING_CALL_NUMBER(name) CALL_##name,
enum blocking_call {
	BLOCKING_CALLS(BLOCKING_CALL_NUMBER) BLOCKING_CALL_COUNT
};

/** Whether @call waits for other threads or for children, rather than for data or for time. */
static inline bool blocking_call_waits_in_job(enum blocking_call call)
{
	return call >= CALL_pthread_mutex_lock && call <= CALL_pclose;
}
