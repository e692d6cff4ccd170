// New threads start in the collector, which then calls their routine.

#include "collector.h"
#include "interpose/real.h"
#include "interpose/signal_actions.h"
#include "sigsafe/handlers.h"
#include "sigsafe/samplers.h"

/** libc's descriptor, which pthread_self() points to, is on the last page of a thread's stack. */
static struct stack_bounds own_stack(size_t size)
{
	// pthread_getattr_np() is exact, but allocates.
	uintptr_t top = (uintptr_t)pthread_self();
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	if (top - here >= size)
		return (struct stack_bounds){here, here, false};
	uintptr_t block_end = (top | (sys_page_size - 1)) + 1;
	return (struct stack_bounds){block_end - size, top, false};
}

static void adopt(struct sampler *sampler)
{
	int saved_errno = errno;
	sampler->stack = own_stack(sampler->stack_size);
	thread_mask = sampler->start_mask;
	collector_adopt_thread(sampler, false);
	errno = saved_errno;
}

static void *start_pthread(void *argument)
{
	struct sampler *sampler = argument;
	adopt(sampler);
	return ((void *(*)(void *))sampler->start_routine)(sampler->start_argument);
}

static int start_c11_thread(void *argument)
{
	struct sampler *sampler = argument;
	adopt(sampler);
	return ((thrd_start_t)sampler->start_routine)(sampler->start_argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
	size_t size = 0;
	pthread_attr_t defaults;
	pthread_attr_init(&defaults);
	pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
	pthread_attr_destroy(&defaults);
	return size;
}

/** A sampler for a thread about to be made, or NULL if it is to run without. */
static struct sampler *prepare(void *routine, void *argument, const pthread_attr_t *attributes)
{
	collector_start();
	struct sampler *sampler = process_is_ours() && !process.stopped ? samplers_take() : NULL;
	if (sampler) {
		signal_actions_reclaim();
		sampler->start_routine = routine;
		sampler->start_argument = argument;
		sampler->start_mask = thread_mask;
		sampler->start_mask.in_use = false;
		sampler->stack_size = stack_size_of(attributes);
	}
	return sampler;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*routine)(void *), void *argument)
{
	struct sampler *sampler = prepare(routine, argument, attributes);
	if (!sampler)
		return REAL(pthread_create)(thread, attributes, routine, argument);
	int error = REAL(pthread_create)(thread, attributes, start_pthread, sampler);
	if (error)
		samplers_return(sampler);
	return error;
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct sampler *sampler = prepare(routine, argument, NULL);
	if (!sampler)
		return REAL(thrd_create)(thread, routine, argument);
	int result = REAL(thrd_create)(thread, start_c11_thread, sampler);
	if (result != thrd_success)
		samplers_return(sampler);
	return result;
}
