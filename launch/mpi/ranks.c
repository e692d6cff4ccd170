#include "mpi/ranks.h"

#include <limits.h>
#include <mpi.h>

// A worker has this many files in hand, so that it never waits while the leader works on one.
#define AHEAD 4

enum tag {
	TAG_ASSIGNMENT, // an empty one sends the worker away
	TAG_ANSWER,
};

static void resize(struct buffer *buffer, size_t length)
{
	if (!buffer->bytes || length >= buffer->capacity)
		buffer->bytes = xrealloc(buffer->bytes, buffer->capacity = length + 1, 1);
	buffer->bytes[buffer->length = length] = '\0';
}

static void broadcast(struct buffer *buffer)
{
	uint64_t length = buffer->length;
	MPI_Bcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
	if (length != buffer->length)
		resize(buffer, length);
	for (uint64_t done = 0, part; done < length; done += part) {
		part = length - done < INT_MAX ? length - done : INT_MAX;
		MPI_Bcast(buffer->bytes + done, (int)part, MPI_BYTE, 0, MPI_COMM_WORLD);
	}
}

static void receive(const MPI_Status *status, struct buffer *message)
{
	int length;
	MPI_Get_count(status, MPI_BYTE, &length);
	resize(message, (size_t)length);
	MPI_Recv(message->bytes, length, MPI_BYTE, status->MPI_SOURCE, status->MPI_TAG,
		 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/** Messages on their way, which neither side waits for: each may be sending to the other. */
struct outbox {
	unsigned sent;
	struct buffer messages[AHEAD + 1];
	MPI_Request requests[AHEAD + 1];
};

/** Where to put the next message. */
static struct buffer *outbox_next(struct outbox *outbox)
{
	unsigned slot = outbox->sent % (AHEAD + 1);
	if (outbox->sent > AHEAD)
		MPI_Wait(&outbox->requests[slot], MPI_STATUS_IGNORE);
	buffer_truncate(&outbox->messages[slot], 0);
	return &outbox->messages[slot];
}

static void outbox_send(struct outbox *outbox, int rank, enum tag tag)
{
	unsigned slot = outbox->sent++ % (AHEAD + 1);
	if (outbox->messages[slot].length > INT_MAX)
		MPI_Abort(MPI_COMM_WORLD, 1); // a process of over a million threads
	MPI_Isend(outbox->messages[slot].bytes, (int)outbox->messages[slot].length, MPI_BYTE, rank,
		  tag, MPI_COMM_WORLD, &outbox->requests[slot]);
}

static void outbox_fini(struct outbox *outbox)
{
	for (unsigned slot = 0; slot <= AHEAD && slot < outbox->sent; slot++) {
		MPI_Wait(&outbox->requests[slot], MPI_STATUS_IGNORE);
		free(outbox->messages[slot].bytes);
	}
}

/** The leader's view of a worker, whose answers come in the order of its tasks. */
struct worker_queue {
	struct outbox outbox;
	uint32_t indexes[AHEAD + 1]; // NONE for being sent away
	unsigned answered;
	bool dismissed;
};

static bool work_remains(const struct pass *pass, uint32_t next)
{
	return next < pass->tasks.count && !pass->error;
}

static void assign(struct pass *pass, uint32_t *next, struct worker_queue *queue, int rank)
{
	if (queue->dismissed)
		return;
	queue->dismissed = !work_remains(pass, *next);
	queue->indexes[queue->outbox.sent % (AHEAD + 1)] = queue->dismissed ? NONE : *next;
	struct buffer *message = outbox_next(&queue->outbox);
	if (!queue->dismissed) {
		const struct pass_task *task = &pass->tasks.items[(*next)++];
		wire_put_text(message, task->file);
		wire_put_number(message, task->known_size);
		wire_put_number(message, task->known_intact);
		wire_put_number(message, task->trusts_summary);
		wire_put_number(message, task->is_thorough);
		wire_put_number(message, task->bin);
		wire_put_number(message, (uint64_t)task->origin_ns);
	}
	outbox_send(&queue->outbox, rank, TAG_ASSIGNMENT);
}

static void broadcast_settings(struct pass_settings *settings)
{
	AUTO_BUFFER struct buffer message = {0};
	wire_put_number(&message, settings->kind);
	wire_put_text(&message, settings->run);
	wire_put_text(&message, settings->boot);
	broadcast(&message);
	broadcast(&settings->table);
}

static void lead(struct pass *pass)
{
	broadcast_settings(&pass->settings);
	int size;
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	AUTO_FREE struct worker_queue *queues = xcalloc((size_t)size, sizeof *queues);
	uint32_t next = 0;
	for (int round = 0; round < AHEAD; round++)
		for (int rank = 1; rank < size; rank++)
			assign(pass, &next, &queues[rank], rank);

	struct worker *own = worker_new(&pass->settings);
	AUTO_BUFFER struct buffer answer = {0};
	for (int working = size - 1; working || work_remains(pass, next);) {
		MPI_Status status;
		int waiting = !work_remains(pass, next);
		if (waiting)
			MPI_Probe(MPI_ANY_SOURCE, TAG_ANSWER, MPI_COMM_WORLD, &status);
		// The first probe may only make the library look at what has arrived.
		for (int probe = 0; probe < 2 && !waiting; probe++)
			MPI_Iprobe(MPI_ANY_SOURCE, TAG_ANSWER, MPI_COMM_WORLD, &waiting, &status);
		if (!waiting) {
			worker_answer(own, &pass->tasks.items[next], &answer);
			pass_collect(pass, next++, &answer);
			continue;
		}
		struct worker_queue *queue = &queues[status.MPI_SOURCE];
		receive(&status, &answer);
		uint32_t index = queue->indexes[queue->answered++ % (AHEAD + 1)];
		assign(pass, &next, queue, status.MPI_SOURCE);
		pass_collect(pass, index, &answer);
		working -= index == NONE;
	}
	worker_leave(own, &answer);
	pass_collect(pass, NONE, &answer);
	for (int rank = 1; rank < size; rank++)
		outbox_fini(&queues[rank].outbox);
}

const struct worker_pool rank_pool = {lead};

void ranks_dismiss(void)
{
	broadcast(&(struct buffer){0});
}

static void work_pass(const struct pass_settings *settings)
{
	struct worker *worker = worker_new(settings);
	AUTO(outbox_fini) struct outbox outbox = {0};
	AUTO_BUFFER struct buffer message = {0};
	do {
		MPI_Status status;
		MPI_Probe(0, TAG_ASSIGNMENT, MPI_COMM_WORLD, &status);
		receive(&status, &message);
		if (message.length) {
			AUTO_INTERNER struct interner strings = {0};
			struct cursor cursor = cursor_over(&message);
			struct pass_task task = {.file = wire_text(&cursor, &strings)};
			task.known_size = cursor_number(&cursor, UINT64_MAX);
			task.known_intact = cursor_number(&cursor, true);
			task.trusts_summary = cursor_number(&cursor, true);
			task.is_thorough = cursor_number(&cursor, true);
			task.bin = (uint32_t)cursor_number(&cursor, NONE);
			task.origin_ns = (int64_t)cursor_number(&cursor, UINT64_MAX);
			worker_answer(worker, &task, outbox_next(&outbox));
		} else {
			worker_leave(worker, outbox_next(&outbox));
		}
		outbox_send(&outbox, 0, TAG_ANSWER);
	} while (message.length);
}

void ranks_serve(void)
{
	for (;;) {
		AUTO_BUFFER struct buffer message = {0};
		broadcast(&message);
		if (!message.length)
			return;
		AUTO_INTERNER struct interner strings = {0};
		struct cursor cursor = cursor_over(&message);
		struct pass_settings settings = {
			.kind = (enum pass_kind)cursor_number(&cursor, PASS_AGGREGATE)};
		settings.run = wire_text(&cursor, &strings);
		settings.boot = wire_text(&cursor, &strings);
		broadcast(&settings.table);
		work_pass(&settings);
		free(settings.table.bytes);
	}
}
