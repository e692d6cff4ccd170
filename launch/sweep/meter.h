// A sweep's progress: one line that keeps changing on a terminal, or a line a step in a log.
#pragma once

#include "base/buffer.h"

#include <time.h>

struct meter {
	struct buffer step;
	double left_s; // when the step began; NAN if unknown
	time_t began;
	bool is_drawn;
};

void meter_fini(struct meter *meter);

/** Step @number of @total begins. */
void meter_step(struct meter *meter, uint32_t number, uint32_t total, double left_s,
		const char *what);
void meter_tick(struct meter *meter);

/** Make way for a message. */
void meter_clear(struct meter *meter);

/** As in "3 min 20 s". The caller frees it. */
char *duration_text(double seconds);
