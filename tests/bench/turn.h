// A workload's side of taking turns on the machine. overhead.py has the other.
//
// Rank N sleeps until a byte arrives in the pipe $TURN_PIPES.N. Rank 0 answers each turn with a
// line of NAME=VALUE words in the pipe $TURN_PIPES.out. The job ends when the pipes are closed.
#pragma once

#include "../workloads/work.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

static int turn_requests, turn_answers;

static inline void turns_join(int rank)
{
	char path[4096];
	const char *pipes = getenv("TURN_PIPES");
	EXPECT(pipes);
	snprintf(path, sizeof path, "%s.%d", pipes, rank);
	turn_requests = open(path, O_RDONLY);
	snprintf(path, sizeof path, "%s.out", pipes);
	turn_answers = open(path, O_WRONLY);
	EXPECT(turn_requests >= 0 && turn_answers >= 0);
}

static inline bool turn_begins(void)
{
	char byte;
	return read(turn_requests, &byte, 1) == 1;
}
