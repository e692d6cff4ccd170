#pragma once

#include "finish/audit.h"
#include "finish/ingest.h"

/**
 * Once every process is ingested, work out and write all that concerns the whole run. Returns
 * whether every sampled file was found, so that finishing again could add no names.
 */
bool conclude(struct ingest *ingest, const struct manifest *manifest, const struct audit *audit);
