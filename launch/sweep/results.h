// What a sweep tells `compare`: which variants have runs, and each one's answer and metrics.
#pragma once

#include "sweep/state.h"

#define RESULTS_MAX_ANSWER_SIZE (1 << 20)

/** Judge the answers of @variant, or with NONE of all, and bring the files up to date. */
struct error *results_write(struct sweep_state *state, uint32_t variant);

/**
 * How the output of `check` at @path differs from the right answer, for the caller to free; or
 * NULL. If @variant's repeats are wrong themselves, their first answer is the one to agree with.
 */
char *results_compare_answer(const struct sweep_state *state, uint32_t variant, const char *path);

/** Warn of what weakens the comparison of answers. */
void results_warn(const struct sweep_state *state);
