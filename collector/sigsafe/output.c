#include "sigsafe/output.h"

#include "sigsafe/kernel.h"
#include "sigsafe/modules.h"
#include "sigsafe/process.h"
#include "sigsafe/text.h"
#include "sigsafe/usage.h"
#include "sigsafe/window.h"

#include <sched.h>
#include <string.h>
#include <sys/wait.h>

static uint8_t buffer[2 * CHUNK_MAX_SIZE];
static size_t gathered;
static uint64_t committed; // bytes
static struct dictionary dictionary;
static uint64_t first_ns; // of the first chunk, or 0
static uint64_t date_ns;
static uint64_t peak_bytes;
static bool described;
static bool described_move; // The description told of process.signal_moved.
static bool created;
static uint64_t last_commit_ns;
static uint64_t usage_due_ns;
static char path[PATH_MAX];
static size_t folder_length; // Each host has a folder, so that none is large or contended.

static void add_host(struct text *text)
{
	size_t start = text->length;
	text_add(text, process.host[0] ? process.host : "_");
	for (size_t i = start; i < text->length; i++)
		if (path[i] == '/' || (i == start && path[i] == '.'))
			path[i] = '_';
}

static long make_folder(size_t length)
{
	char next = path[length];
	path[length] = '\0';
	long result = SYS(mkdirat, AT_FDCWD, path, 0777);
	path[length] = next;
	return result;
}

void output_make_folders(void)
{
	struct text text = text_begin(path, sizeof path);
	text_add(&text, process.settings.run);
	text_add(&text, "/" RAW_KEPT_FOLDER);
	if (SYS(faccessat, AT_FDCWD, path, F_OK) != -ENOENT)
		return;
	for (size_t length = 1; length <= text.length; length++)
		if (path[length] == '/' || !path[length])
			make_folder(length);
}

void output_reset(void)
{
	gathered = 0;
	described = false;
	created = false;
	last_commit_ns = process.start_ns;
	usage_due_ns = 0;
	modules_forget_written();
	dictionary_reset(&dictionary);
	committed = first_ns = peak_bytes = 0;

	struct text text = text_begin(path, sizeof path);
	text_add(&text, process.settings.run);
	text_add(&text, "/" RAW_FOLDER "/");
	add_host(&text);
	folder_length = text.length;
	text_add(&text, "/");
	add_host(&text);
	text_add(&text, ".");
	text_add_number(&text, (uint64_t)process.pid, 10, 0);
	text_add(&text, ".");
	text_add_number(&text, sys_clock_ns(CLOCK_REALTIME), 16, 0);
	text_add(&text, RAW_SUFFIX);
}

const char *output_path(void)
{
	return path;
}

static int append(void)
{
	// A file that has vanished is not made again: its first chunks went with it.
	int flags = O_WRONLY | O_APPEND | O_CLOEXEC | (created ? 0 : O_CREAT | O_EXCL);
	long fd = SYS(openat, AT_FDCWD, path, flags, 0666);
	if (fd == -ENOENT && !created) {
		long made = make_folder(folder_length);
		fd = made < 0 && made != -EEXIST ? made : SYS(openat, AT_FDCWD, path, flags, 0666);
	}
	if (fd < 0)
		return (int)fd;
	created = true;
	int error = sys_write_all((int)fd, buffer, gathered);
	long closed = SYS(close, fd);
	return error ? error : (int)closed;
}

static int append_in_helper(void *result)
{
	SYS(close, 0);
	*(int *)result = append();
	return 0;
}

/**
 * The program has used every descriptor that it may. A helper that lives for one append, with a
 * copy of the table, can free a number there. It sends no SIGCHLD and wait() does not see it.
 */
static int append_without_descriptor(void)
{
	static _Alignas(16) char stack[16384];
	int result = -EMFILE;
	int helper =
		__clone(append_in_helper, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &result);
	if (helper > 0)
		SYS(wait4, helper, NULL, __WCLONE, NULL);
	return result;
}

void output_commit(uint64_t now_ns)
{
	int error = gathered && !process.stopped ? append() : 0;
	if (error == -EMFILE)
		error = append_without_descriptor();
	committed += gathered;
	gathered = 0;
	last_commit_ns = now_ns;
	if (error) {
		process.stopped = true;
		process_warn("cannot write to ", process.settings.run, error,
			     "The program goes on unprofiled. Record to a folder with room, which "
			     "every host can write to.");
	}
}

void output_commit_if_stale(uint64_t now_ns)
{
	if (now_ns >= last_commit_ns + output_interval_ns(now_ns))
		output_commit(now_ns);
}

static uint8_t *room(uint64_t now_ns)
{
	if (sizeof buffer - gathered < CHUNK_MAX_SIZE)
		output_commit(now_ns);
	return buffer + gathered;
}

void output_advance(size_t size)
{
	gathered += size;
}

static void describe_process(uint64_t now_ns)
{
	if (!first_ns) {
		first_ns = now_ns;
		date_ns = sys_clock_ns(CLOCK_REALTIME) -
			  (sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns);
	}
	size_t shared_size = process.facts.size;
	facts_add_number(&process.facts, "pid", (uint64_t)process.pid);
	facts_add_number(&process.facts, "start_ns", process.start_ns);
	facts_add_number(&process.facts, "date_ns", date_ns);
	facts_add_number(&process.facts, "forked", process.forked);
	if ((described_move = process.signal_moved))
		facts_add_number(&process.facts, "own_signals", true);
	kernel_describe(&process.facts);
	if (process.finalize_ns > process.start_ns) {
		facts_add_number(&process.facts, "finalize_ms",
				 (process.finalize_ns - process.start_ns) / NS_PER_MS);
		facts_add_number(&process.facts, "finalize_paused_ns", process.finalize_paused_ns);
	}
	if (process.first_pause_ns > process.start_ns)
		facts_add_number(&process.facts, "first_pause_ms",
				 (process.first_pause_ns - process.start_ns) / NS_PER_MS);
	output_advance(chunk_process(room(now_ns), now_ns, &process.facts));
	process.facts.size = shared_size;
	described = true;
}

uint8_t *output_reserve(uint64_t now_ns)
{
	if (!described || described_move != process.signal_moved)
		describe_process(now_ns);
	for (struct module *module = NULL; (module = modules_next_unwritten(module));)
		output_advance(
			chunk_module(room(now_ns), now_ns, module->number, &module->identity));
	return room(now_ns);
}

static const struct chunk_sink sink = {output_reserve, output_advance};

void output_flush(uint64_t now_ns, const struct flush *flush)
{
	dictionary_write_flush(&dictionary, sink, now_ns, flush);
}

void output_note_flat(const struct flat *flat)
{
	dictionary_note_flat(&dictionary, flat);
}

void output_note_tree(const struct calltree *tree)
{
	dictionary_note_tree(&dictionary, tree);
}

void output_usage_if_due(uint64_t now_ns)
{
	if (now_ns < usage_due_ns)
		return;
	usage_due_ns = now_ns + output_interval_ns(now_ns) / 2;
	struct raw_usage usage = usage_read();
	// A process that has used up its descriptors can no longer read its peak.
	peak_bytes = usage.peak_bytes =
		usage.peak_bytes > peak_bytes ? usage.peak_bytes : peak_bytes;
	output_advance(chunk_usage(output_reserve(now_ns), now_ns, &usage));
}

void output_end(uint64_t now_ns, enum raw_end end, uint32_t detail)
{
	// All that names the samples is written again, so that damage further up costs no names,
	// and so that the analyser's first pass need read only the file's tail.
	dictionary_repeat_nodes(&dictionary, sink, now_ns);
	uint64_t tail_offset = committed + gathered;
	described = false;
	modules_forget_written();
	usage_due_ns = 0;
	output_usage_if_due(now_ns);
	dictionary_repeat_locations(&dictionary, sink, now_ns);
	output_advance(
		chunk_end(output_reserve(now_ns), now_ns, end, detail, window_measured_cpu_ns()));
	dictionary_write_summary(&dictionary, sink, now_ns, first_ns, tail_offset);
	output_commit(now_ns);
}

uint64_t output_interval_ns(uint64_t now_ns)
{
	uint64_t share_ns = (now_ns - process.start_ns) / 50;
	// A runtime that handles our signal is likely to make its other system calls itself too,
	// and then ends the process without a word to libc.
	uint64_t least_ns = process.signal_moved ? 20 * NS_PER_MS : NS_PER_S;
	return share_ns > least_ns ? share_ns : least_ns;
}
