// Doing what a sweep's folder lacks: every build, then warm-ups, then the repeats in rounds, so
// that a machine's drift falls on all variants alike.
#pragma once

#include "sweep/ledger.h"

/** Go on until all is done or keeper_stop_signal() says so. *@failures counts failed steps. */
struct error *campaign_run(struct ledger *ledger, uint32_t *failures);
