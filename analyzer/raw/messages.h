// Reading the file in which a process left its counts of MPI's calls. See message_format.h.
#pragma once

#include "message_format.h"
#include "raw/reader.h"

struct raw_message_site {
	const char *call;
	uint32_t module; // an index of the file's modules, or NONE
	uint32_t flags;  // message_site_flags
	uint64_t address;
	uint64_t bytes;
	uint64_t calls[MESSAGE_SIZE_CLASSES];
};

struct raw_partner {
	uint32_t rank; // or NONE
	enum message_route route;
	uint64_t calls;
	uint64_t bytes;
};

struct raw_series {
	uint64_t key;
	uint32_t ranks;
	uint32_t blocks;
	uint32_t first_duration; // in the file's durations_ns
};

struct raw_timing {
	uint32_t site;
	uint32_t series;
	uint64_t calls;
	uint64_t ns;
};

/** Zeroed, it is empty. */
struct raw_messages {
	enum message_state state;
	uint32_t rank;  // in MPI_COMM_WORLD, or NONE
	uint32_t ranks; // of MPI_COMM_WORLD
	ARRAY(struct raw_module) modules;
	ARRAY(struct raw_message_site) sites;
	ARRAY(struct raw_partner) partners;
	ARRAY(struct raw_series) series;
	ARRAY(uint64_t) durations_ns;
	ARRAY(struct raw_timing) timings;
	struct interner strings;
};

/** Fill the zeroed @messages from the @size @bytes of a file. Returns false if that is damaged. */
bool raw_messages_parse(struct raw_messages *messages, const uint8_t *bytes, size_t size);

/** The same, for the file beside the raw file @name of @run. It is false too if there is none. */
bool raw_messages_read(struct raw_messages *messages, const char *run, const char *name);

void raw_messages_fini(struct raw_messages *messages);
