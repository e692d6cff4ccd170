// Locks each kind of mutex in the states in which locking fails, and prints the results.

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex;

static void *lock_and_end(void *unused)
{
	pthread_mutex_lock(&mutex);
	return NULL;
}

static void try_kind(int type, int protocol, int robustness)
{
	pthread_mutexattr_t attributes;
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, type);
	pthread_mutexattr_setprotocol(&attributes, protocol);
	pthread_mutexattr_setrobust(&attributes, robustness);
	if (pthread_mutex_init(&mutex, &attributes))
		return;
	if (robustness == PTHREAD_MUTEX_ROBUST) {
		pthread_t owner;
		pthread_create(&owner, NULL, lock_and_end, NULL);
		pthread_join(owner, NULL);
		printf("%d ", pthread_mutex_lock(&mutex));
		pthread_mutex_unlock(&mutex); // It was not made consistent, so it is unrecoverable.
	}
	int held = 0;
	for (int i = 0; i < 3; i++) {
		int error = pthread_mutex_lock(&mutex);
		held += !error;
		printf("%d ", error);
	}
	while (held--)
		pthread_mutex_unlock(&mutex);
	puts("");
}

int main(void)
{
	alarm(20);
	while (clock() < CLOCKS_PER_SEC / 30)
		;
	for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
		try_kind(PTHREAD_MUTEX_NORMAL, protocol, PTHREAD_MUTEX_ROBUST);
		try_kind(PTHREAD_MUTEX_ERRORCHECK, protocol, PTHREAD_MUTEX_ROBUST);
		try_kind(PTHREAD_MUTEX_ERRORCHECK, protocol, PTHREAD_MUTEX_STALLED);
		try_kind(PTHREAD_MUTEX_RECURSIVE, protocol, PTHREAD_MUTEX_STALLED);
	}
}
