#include "sweep/turn_taking.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "job/own_clock.h"
#include "sweep/job_sleep.h"
#include "sweep/shared_files.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

// Each turn begins with cold caches, which turns of 20 ms made LULESH pay 7% for, and turns of
// 50 ms nothing that could be measured. Turns beyond the longest would no longer share a spell of
// noise. Between the two, the shortest run gets this many turns.
#define SHORTEST_TURN_S 0.05
#define LONGEST_TURN_S 0.2
#define WANTED_TURNS 30

// A turn is drawn out by this long at most while its run is blocked. The run may be waiting for
// something that a stopped run holds.
#define BLOCKED_PATIENCE_S 3.0
#define POLL_S 0.002

// A process stops when it leaves the kernel. One that still runs after this long never will.
#define STOPPING_PATIENCE_S 20.0
#define STOPPING_POLL_US 100

// A run's open files are listed after each of its first turns, and then after every so many.
#define FILE_POLL_TURNS 8

enum phase {
	PHASE_SET_UP,
	PHASE_COMMAND,
	PHASE_FINISHING,
	PHASE_OVER,
};

struct taker {
	struct turn_run *run;
	struct supervised supervised;
	struct turn_clock *clock;
	uint64_t start_ns;
	double blocked_since_s; // when it was stopped although it was blocked; else 0
	uint64_t resident_bytes;
	bool is_over;
};

struct taking {
	struct turn_round *round;
	ARRAY(struct taker) takers; // Those that have started are here, in the order of the jobs.
	struct job_trees trees;
	struct shared_files files;
};

static enum phase phase_of(const struct taker *taker)
{
	return taker->is_over                   ? PHASE_OVER
	       : taker->clock->command_end_ns   ? PHASE_FINISHING
	       : taker->clock->command_start_ns ? PHASE_COMMAND
						: PHASE_SET_UP;
}

static double own_s_since(const struct taker *taker, uint64_t start_ns)
{
	return 1e-9 * (double)(int64_t)(own_clock_ns(taker->clock) - start_ns);
}

static double command_s(const struct taker *taker)
{
	return own_s_since(taker, taker->clock->command_start_ns);
}

static uint32_t job_of(const struct taking *taking, const struct taker *taker)
{
	return (uint32_t)(taker - taking->takers.items);
}

static void resume(struct taking *taking, struct taker *taker)
{
	if (taker->blocked_since_s)
		taker->run->turns.blocked_s += clock_s() - taker->blocked_since_s;
	taker->blocked_since_s = 0;
	uint64_t own_ns = own_clock_ns(taker->clock);
	if (taker->clock->state_ns & TURN_CLOCK_STANDS)
		taker->clock->state_ns = (own_clock_ns(NULL) - own_ns) & ~TURN_CLOCK_STANDS;
	job_trees_continue(&taking->trees, job_of(taking, taker));
}

static struct error *stop(struct taking *taking, struct taker *taker)
{
	uint32_t job = job_of(taking, taker);
	uint64_t behind_ns = taker->clock->state_ns;
	TRY(job_trees_stop(&taking->trees, job));
	// A long system call goes on after the signal, and so must the clock.
	uint64_t ran_until_ns = own_clock_ns(NULL);
	for (double start_s = clock_s();; usleep(STOPPING_POLL_US)) {
		taker->clock->state_ns = (ran_until_ns - behind_ns) | TURN_CLOCK_STANDS;
		const char *running;
		TRY(job_trees_settle(&taking->trees, job, &running));
		if (!running)
			return NULL;
		if (clock_s() > start_s + STOPPING_PATIENCE_S)
			return error_new("%s does not stop when it is told to", running);
		ran_until_ns = own_clock_ns(NULL);
	}
}

/** Wait for the end of @taker, which is running, and note how it ended. */
static void collect(struct taking *taking, struct taker *taker)
{
	struct turn_run *run = taker->run;
	run->result.elapsed_s = own_s_since(taker, taker->start_ns);
	while (!supervisor_has_ended(&taker->supervised, &run->result.status))
		supervisor_wait(1);
	shell_conclude(run->command, &run->result);
	const struct turn_clock *clock = taker->clock;
	if (clock->command_end_ns)
		run->command_s = 1e-9 * (double)(clock->command_end_ns - clock->command_start_ns);
	taker->is_over = true;
	taker->resident_bytes = 0;
	job_trees_continue(&taking->trees, job_of(taking, taker));
}

static bool is_cut_short(struct taking *taking)
{
	sigset_t pending;
	sigpending(&pending);
	if (supervisor_stop_signal() || sigismember(&pending, SIGTSTP))
		taking->round->outcome = TURNS_INTERRUPTED;
	return taking->round->outcome != TURNS_COMPLETE;
}

/** Let @taker run for @length_s, but no longer than its phase lasts, to within @step_s. */
static void let_run(struct taking *taking, struct taker *taker, double length_s, double step_s)
{
	enum phase phase = phase_of(taker);
	struct turn_run *run = taker->run;
	double end_s = clock_s() + length_s, limit_s = run->command->time_limit_s;
	while (phase_of(taker) == phase && !is_cut_short(taking)) {
		double left_s = limit_s ? limit_s - own_s_since(taker, taker->start_ns) : INFINITY;
		bool has_ended = supervisor_has_ended(&taker->supervised, &run->result.status);
		if (has_ended || left_s <= 0) {
			run->result.timed_out = !has_ended;
			supervisor_end(&taker->supervised);
			collect(taking, taker);
		} else if (clock_s() < end_s) {
			supervisor_wait(fmax(fmin(fmin(left_s, step_s), end_s - clock_s()), 0));
		} else {
			return;
		}
	}
}

/** Draw out @taker's turn while it is blocked. Returns whether it still is. */
static bool wait_while_blocked(struct taking *taking, struct taker *taker)
{
	AUTO(job_sleep_fini) struct job_sleep sleep = {0};
	struct job_tree *job = &taking->trees.jobs.items[job_of(taking, taker)];
	double start_s = clock_s();
	while (phase_of(taker) == PHASE_COMMAND && !is_cut_short(taking)) {
		job_trees_poll(&taking->trees);
		if (!job_is_blocked(job, &sleep))
			return false;
		if (clock_s() > start_s + BLOCKED_PATIENCE_S)
			return true;
		let_run(taking, taker, POLL_S, POLL_S);
	}
	return false;
}

/** The time that @taker's command is expected to take, as far as it has not taken longer. */
static double expected_s(const struct taker *taker)
{
	return fmax(fmax(taker->run->expected_s, command_s(taker)), SHORTEST_TURN_S);
}

/** Turns are in proportion to the expected times, so that each run has about as many. */
static double turn_length_s(const struct taking *taking, const struct taker *taker)
{
	double shortest_s = INFINITY;
	ARRAY_EACH(other, &taking->takers)
		if (phase_of(other) == PHASE_COMMAND)
			shortest_s = fmin(shortest_s, expected_s(other));
	double turn_s = taking->round->turn_s;
	if (!turn_s)
		turn_s = fmin(fmax(shortest_s / WANTED_TURNS, SHORTEST_TURN_S), LONGEST_TURN_S);
	if (isnan(taker->run->expected_s))
		return turn_s;
	return fmin(turn_s * expected_s(taker) / fmin(shortest_s, expected_s(taker)),
		    fmax(turn_s, 1));
}

/** The run in @phase that is furthest behind, other than @last unless that is the only one. */
static struct taker *choose_next(struct taking *taking, enum phase phase, const struct taker *last)
{
	struct taker *next = NULL;
	double least = INFINITY;
	ARRAY_EACH(taker, &taking->takers) {
		double expected = taker->run->expected_s;
		double done = command_s(taker) / (expected > 0 ? expected : 1);
		// Of two runs that are level, one would otherwise get two turns in a row by chance.
		if (taker == last && phase == PHASE_COMMAND)
			done += turn_length_s(taking, taker) / (expected > 0 ? expected : 1);
		if (phase_of(taker) == phase && (!next || done < least)) {
			next = taker;
			least = done;
		}
	}
	return next;
}

static void check_memory(struct taking *taking, struct taker *taker)
{
	taker->resident_bytes = 0;
	ARRAY_EACH(process, &taking->trees.jobs.items[job_of(taking, taker)].processes)
		taker->resident_bytes += taker->is_over ? 0 : process->status.resident_bytes;
	if (taker->resident_bytes > taker->run->peak_bytes)
		taker->run->peak_bytes = taker->resident_bytes;
	uint64_t total_bytes = 0;
	ARRAY_EACH(other, &taking->takers)
		total_bytes += other->resident_bytes;
	if (total_bytes > taking->round->room_bytes && taking->takers.count > 1)
		taking->round->outcome = TURNS_OUT_OF_ROOM;
}

static struct error *check_files(struct taking *taking, struct taker *taker)
{
	uint32_t job = job_of(taking, taker), turns = taker->run->turns.count, other;
	if (turns < FILE_POLL_TURNS || turns % FILE_POLL_TURNS == 0)
		shared_files_watch_job(&taking->files, &taking->trees.jobs.items[job]);
	const char *path = shared_files_charge(&taking->files, &taking->trees, job, &other);
	if (!path)
		return NULL;
	return error_advise(
		error_new("%s and %s both write %s, and in turns they do so at once",
			  taking->takers.items[other].run->name, taker->run->name, path),
		"Let each run write in its own folder, \"$RUN_DIR\", or remove `turns`.");
}

/** Let @taker run for @length_s, while stopping the tasks that Slurm starts for the others. */
static struct error *let_run_alone(struct taking *taking, struct taker *taker, double length_s)
{
	double end_s = clock_s() + length_s;
	while (phase_of(taker) == PHASE_COMMAND && !is_cut_short(taking) && clock_s() < end_s) {
		if (!job_trees_expect_tasks(&taking->trees)) {
			let_run(taking, taker, end_s - clock_s(), 1);
			break;
		}
		job_trees_poll(&taking->trees);
		TRY(job_trees_stop_newcomers(&taking->trees));
		let_run(taking, taker, POLL_S, POLL_S);
	}
	return NULL;
}

static struct error *take_turn(struct taking *taking, struct taker *taker)
{
	double length_s = turn_length_s(taking, taker);
	taker->run->turns.count++;
	resume(taking, taker);
	TRY(let_run_alone(taking, taker, length_s));
	bool is_blocked = wait_while_blocked(taking, taker);
	if (is_cut_short(taking))
		return NULL;
	if (!taker->is_over)
		TRY(stop(taking, taker));
	taker->blocked_since_s = is_blocked ? clock_s() : 0;
	check_memory(taking, taker);
	progress_tick();
	return check_files(taking, taker);
}

static struct error *set_up(struct taking *taking, struct turn_run *run)
{
	struct taker taker = {.run = run, .start_ns = own_clock_ns(NULL)};
	AUTO_BUFFER struct buffer zeros = {0};
	buffer_add_bytes(&zeros, &(struct turn_clock){0}, sizeof(struct turn_clock));
	TRY(file_write(run->clock_path, &zeros));
	TRY(own_clock_map(run->clock_path, &taker.clock));
	struct error *error = shell_start(run->command, &taker.supervised);
	if (error) {
		munmap(taker.clock, sizeof *taker.clock);
		return error;
	}
	job_trees_add(&taking->trees, taker.supervised.pid, base_name(run->folder));
	ARRAY_PUSH(&taking->takers, taker);
	struct taker *added = &taking->takers.items[taking->takers.count - 1];
	while (phase_of(added) == PHASE_SET_UP && !is_cut_short(taking))
		let_run(taking, added, 1, POLL_S);
	if (added->is_over || is_cut_short(taking))
		return NULL;
	// `record` waits for its first turn, so the set-up is all that has run so far.
	job_trees_poll(&taking->trees);
	return stop(taking, added);
}

static struct error *take_all_turns(struct taking *taking)
{
	struct turn_round *round = taking->round;
	TRY(job_trees_init(&taking->trees));
	shared_files_watch_tree(&taking->files, round->runs[0].command->folder);
	for (uint32_t i = 0; i < round->count && !is_cut_short(taking); i++) {
		shared_files_watch_tree(&taking->files, round->runs[i].build_dir);
		TRY(set_up(taking, &round->runs[i]));
	}
	shared_files_skip(&taking->files);
	ARRAY_EACH(taker, &taking->takers)
		taker->clock->may_start = true;
	struct taker *taker = NULL;
	while (!is_cut_short(taking) && (taker = choose_next(taking, PHASE_COMMAND, taker)))
		TRY(take_turn(taking, taker));
	while (!is_cut_short(taking) && (taker = choose_next(taking, PHASE_FINISHING, NULL))) {
		resume(taking, taker);
		let_run(taking, taker, INFINITY, 1);
	}
	return NULL;
}

static void end_all(struct taking *taking)
{
	ARRAY_EACH(taker, &taking->takers) {
		supervisor_end(&taker->supervised);
		resume(taking, taker);
	}
	ARRAY_EACH(taker, &taking->takers) {
		if (!taker->is_over)
			collect(taking, taker);
		munmap(taker->clock, sizeof *taker->clock);
		unlink(taker->run->clock_path);
	}
}

struct error *turns_take(struct turn_round *round)
{
	// A sweep that the terminal suspended would leave its runs stopped.
	sigset_t suspending, before;
	sigemptyset(&suspending);
	sigaddset(&suspending, SIGTTOU);
	struct sigaction action;
	if (sigaction(SIGTSTP, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
		sigaddset(&suspending, SIGTSTP);
	sigprocmask(SIG_BLOCK, &suspending, &before);

	round->outcome = TURNS_COMPLETE;
	struct taking taking = {.round = round};
	AUTO_FREE char *root = realpath(round->root, NULL);
	shared_files_init(&taking.files, root ? root : round->root);
	struct error *error = take_all_turns(&taking);
	end_all(&taking);
	shared_files_fini(&taking.files);
	job_trees_fini(&taking.trees);
	free(taking.takers.items);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return error ? error_advise(error, "Remove `turns`.") : NULL;
}
