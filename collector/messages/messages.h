// Counting MPI's calls, bytes and partners, for `--messages`. Only the collectors that this option
// preloads have the code; the others link messages_off.c.
//
//	calls.h		the table of calls, from which wrappers.c makes a wrapper for each
//	library.c	finds and recognises the MPI, and leads its functions to the wrappers
//	count.c		makes the real call, and counts it if it succeeded
//	callers.c	finds the program's code behind a call, or that MPI made the call itself
//	payload.c	works out the bytes and partners from the arguments
//	groups.c	turns a communicator's or window's ranks into those of MPI_COMM_WORLD
//	frees.c		knows whether another thread has freed a handle during the call
//	requests.c	remembers what each persistent request sends
//	store.c		each thread's tables
//	file.c		writes them as the process ends; see message_format.h
//
// The code is built without mpi.h. Every argument of every call fills one word, and is passed on as
// one. MPI is asked only about handles that it has just accepted, and only by calls that are local.
#pragma once

/** Call this once, when the collector has decided to sample the process. */
void messages_start(void);
