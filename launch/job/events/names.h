// The names of events, and their codes as include/events.h carries them.
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct event_codes {
	uint32_t flags;     // raw_event_flags
	uint64_t period;    // the default for this event
	struct buffer text; // " KEY TYPE CONFIG CONFIG1" for each kind of CPU
};

void event_codes_add(struct event_codes *codes, uint32_t key, uint32_t type, uint64_t config,
		     uint64_t config1);

/** Fill the zeroed @codes for a generic name of perf's, a raw code, or a name in the library. */
struct error *event_look_up(const char *name, struct event_codes *codes);

/** The generic names, and the library's for this processor. */
void event_list_names(string_list *names);

// CMake links one library_*.c for the next two functions: libpfm4, none, or one that runs
// `crossprof doctor`.

/** Leaves @codes without text, if the name is unknown. */
struct error *event_library_look_up(const char *name, struct event_codes *codes);
void event_library_list(string_list *names);
