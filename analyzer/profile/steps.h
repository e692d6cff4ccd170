// A quantity's values in the steps of a run's timeline, and its packed form in profile.db.
//
// The packed form is a shape without a unit: pairs of LEB128 numbers, each the count of steps that
// are passed over and the size of the next. Whoever reads it knows the total, and scales it to
// that.
#pragma once

#include "base/wire.h"

#define MAX_STEPS 250

/** The shortest step, of 20 ms, 50 ms, 100 ms and so on, of which MAX_STEPS cover @length_ns. */
uint64_t steps_choose_ns(uint64_t length_ns);

/** Append the shape of @values, whose largest becomes @peak. Rounding errors do not add up. */
void steps_pack(const int64_t *values, uint32_t steps, uint32_t peak, struct buffer *out);

/** Fill @shares, which add up to 1 unless all are 0. Returns false if @packed is damaged. */
bool steps_unpack(struct cursor packed, uint32_t steps, double *shares);
