#include "collector.h"

#include "interpose/fork.h"
#include "interpose/real.h"
#include "interpose/redirect.h"
#include "interpose/signal_actions.h"
#include "interpose/signal_stack.h"
#include "launch_tools.h"
#include "libunwind_loader.h"
#include "messages/messages.h"
#include "place.h"
#include "rank_list.h"
#include "sigsafe/foreign_threads.h"
#include "sigsafe/handlers.h"
#include "sigsafe/keep.h"
#include "sigsafe/output.h"
#include "sigsafe/process.h"
#include "sigsafe/sampler_start.h"
#include "sigsafe/samplers.h"
#include "sigsafe/text.h"
#include "sigsafe/window.h"
#include "unrecorded.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

extern void *__libc_stack_end;

static char program[PATH_MAX];
static bool passing_through;
static pthread_key_t thread_end_key;

/** gcc's AddressSanitizer otherwise refuses to run behind a preloaded library. */
EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	// A library of the program's may have options too, which ours would otherwise hide.
	static char options[4096];
	const char *(*next)(void) = real_find("__asan_default_options");
	const char *theirs = next ? next() : NULL;
	struct text text = text_begin(options, sizeof options);
	text_add(&text, "verify_asan_link_order=0:");
	text_add(&text, theirs ? theirs : "");
	return options;
}

static void on_thread_end(void *sampler)
{
	// Setting the key again puts this call after the destructors of the program's own keys.
	static THREAD_LOCAL int rounds;
	if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
		pthread_setspecific(thread_end_key, sampler);
		return;
	}
	io_lock_forget_thread();
	if (!process_is_ours())
		return;
	sys_sigset mask = sys_block_signals();
	foreign_threads_note_ended((pid_t)SYS(gettid));
	sampler_stop(sampler);
	mask = mask_believed(mask);
	thread_mask = (struct thread_mask){0};
	if (signal_stack_remove(sampler))
		samplers_return(sampler);
	sys_restore_signals(mask);
}

void collector_adopt_thread(struct sampler *sampler, bool main_thread)
{
	sys_sigset mask = mask_adopt(sys_block_signals(), sample_signal());
	signal_stack_install(sampler);
	sampler_start(sampler, main_thread);
	pthread_setspecific(thread_end_key, sampler);
	sys_restore_signals(mask);
}

static void read_inherited_cpu(void)
{
	const char *text = environment_get(environ, INHERITED_VARIABLE);
	if (!text || text_read_decimal(&text) != (uint64_t)SYS(getpid) || *text++ != ':')
		return;
	process.inherited_cpu_ns = text_read_decimal(&text);
	text += *text == ':';
	process.inherited_main_cpu_ns = text_read_decimal(&text);
}

static bool find_modules(void)
{
	uintptr_t entry = getauxval(AT_ENTRY);
	// The program, the collector, libc and the loader are never unloaded.
	const uintptr_t permanent[] = {entry, (uintptr_t)collector_start,
				       (uintptr_t)gnu_get_libc_version, _r_debug.r_brk};
	if (!modules_init(permanent, sizeof permanent / sizeof *permanent))
		return false;
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		modules_note_loaded(map->l_addr);
		process.objects_at_start++;
	}

	struct module_cache cache = {0};
	struct module *own = modules_find(&cache, (uintptr_t)collector_start);
	if (own)
		own->identity.flags |= RAW_MODULE_COLLECTOR;
	struct module *executable = modules_find(&cache, entry);
	if (executable) {
		executable->identity.flags |= RAW_MODULE_EXECUTABLE;
		executable->used = true;
		keep_by_link(executable);
		keep_by_copy(executable);
	}
	return true;
}

/** Returns 0 or -errno. */
static int map_turn_clock(void)
{
	static const char link[] = "/" RAW_FOLDER "/" TURN_CLOCK_LINK;
	char path[sizeof process.settings.run + sizeof link];
	size_t length = strlen(process.settings.run);
	memcpy(path, process.settings.run, length);
	memcpy(path + length, link, sizeof link);
	long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return (int)fd;
	long mapped = SYS(mmap, NULL, sizeof *sys_turn_clock, PROT_READ, MAP_SHARED, fd, 0);
	SYS(close, fd);
	if (mapped < 0)
		return (int)mapped;
	sys_turn_clock = (const struct turn_clock *)mapped;
	return 0;
}

/** Returns the sampler for the main thread, or NULL where the collector stays out. */
static struct sampler *start(void)
{
	const char *settings = environment_get(environ, SETTINGS_VARIABLE);
	if (!settings || !settings_parse(settings, &process.settings))
		return NULL;
	SYS(readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
	sys_page_size = getauxval(AT_PAGESZ);
	read_inherited_cpu();
	passing_through = is_launch_tool(program);
	if (passing_through)
		return NULL;

	process.system_program = path_is_system(program);
	int clock_status = process.settings.takes_turns ? map_turn_clock() : 0;
	// Loading the program took about as long as the CPU time it used.
	process.start_ns =
		sys_now_ns() - (sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.inherited_cpu_ns);
	process_note_stderr();
	struct rank own = rank_find_with(environ, sys_read_file);
	describe_process(program, own);
	window_start((char *)settings, digest_add(rank_digest(&own) + 1, process.host) | 1);
	// A program that no launcher started is rank 0.
	const char *rank = process.rank;
	if (!rank_list_holds(process.settings.ranks, (int64_t)text_read_decimal(&rank)))
		return NULL;
	if (process.away)
		output_make_folders();
	if (clock_status < 0) {
		process_warn("cannot read the clock of ", process.settings.run, clock_status,
			     "The program goes on unprofiled. Remove `turns` from the sweep.");
		return NULL;
	}
	if (redirect_status() < 0) {
		process_warn("cannot wrap the functions of ", "libc", redirect_status(),
			     "The program goes on unprofiled. Let it write to /proc/self/mem.");
		return NULL;
	}
	if (!find_modules()) {
		process_warn("cannot read ", "/proc/thread-self/maps", -ENOENT,
			     "The program goes on unprofiled. Mount /proc where it runs.");
		return NULL;
	}
	if ((process.settings.path_rate_hz || process.settings.waits ||
	     process.settings.messages) &&
	    !libunwind_load())
		facts_add(&process.facts, "missing", "libunwind");
	struct sampler *sampler = samplers_take();
	if (!sampler || pthread_key_create(&thread_end_key, on_thread_end) != 0)
		return NULL;
	process.pid = (pid_t)SYS(getpid);
	output_reset();
	signal_actions_take_over();
	messages_start();
	uintptr_t top = (uintptr_t)__libc_stack_end;
	sampler->stack = (struct stack_bounds){top & ~(sys_page_size - 1), top, true};
	return sampler;
}

void collector_start(void)
{
	static atomic_bool started;
	if (!environ || atomic_exchange(&started, true))
		return;
	int saved_errno = errno;
	sys_sigset mask = sys_block_signals();
	redirect_own_imports();
	struct sampler *sampler = start();
	sys_restore_signals(mask);
	if (sampler)
		collector_adopt_thread(sampler, true);
	errno = saved_errno;
}

bool collector_is_passing_through(void)
{
	return passing_through;
}

void collector_exit(int status)
{
	samplers_end(RAW_END_EXIT, (uint32_t)status & 0xff);
	if (passing_through)
		unrecorded_note_work(program);
}

/** `doctor`, which is never sampled, calls this. It returns the path of a libunwind that works, or
 * NULL. */
EXPORT const char *crossprof_check_unwinder(void);
const char *crossprof_check_unwinder(void)
{
	sys_page_size = getauxval(AT_PAGESZ);
	return find_modules() ? libunwind_load() : NULL;
}

static void on_process_exit(int status, void *unused)
{
	collector_exit(status);
}

static void on_quick_exit(void)
{
	on_process_exit(0, NULL);
}

__attribute__((constructor)) static void collector_construct(void)
{
	int saved_errno = errno;
	collector_start();
	if (process.pid)
		fork_handlers_register();
	if (process.pid || passing_through) {
		// Unlike a destructor or atexit(), on_exit() runs after every library's
		// destructors.
		on_exit(on_process_exit, NULL);
		at_quick_exit(on_quick_exit);
	}
	errno = saved_errno;
}
