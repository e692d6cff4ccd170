// A sweep's folder:
//
//	sweep.json		the variants that have repeats, and why the others have none
//	VARIANT/variant.json	its metrics, and whether its answer is wrong
//	VARIANT/N/		a repeat: a run, its logs, and repeat.json, which says what was run
//	VARIANT/failed-N/	the logs of the last attempt that did not become repeat N
//	VARIANT/.count/		the logs of its counting run
//	VARIANT/.outdated/	repeats of earlier definitions and builds
//	VARIANT/.running-*/	the attempt that is running
//	.build/NAME/		$BUILD_DIR
//	.build-logs/NAME.log	with NAME.json, which says what was built
//	.sweep-lock		the lock, which also marks the folder as a sweep's
//
// Things take their final names by rename, so a sweep may be killed at any moment.
#pragma once

#include "base/error.h"

#include <jansson.h>

#define FOLDER_BUILDS ".build"
#define FOLDER_BUILD_LOGS ".build-logs"
#define FOLDER_OPT_RECORDS "crossprof-records" // in $BUILD_DIR: copies of records made elsewhere
#define FOLDER_RUNNING ".running-"
#define FOLDER_FAILED "failed-"
#define FOLDER_COUNT ".count" // the logs of the counting run

#define AUTO_JSON AUTO(json_release)
void json_release(json_t **json);

/** Refuse @path unless it is absent, empty or a sweep's. Changes nothing. */
struct error *folder_check(const char *path);

/** Make @path if need be, and keep other sweeps out for as long as *@lock is open. */
struct error *folder_claim(const char *path, int *lock);

/** Rename, removing what is at @to. */
struct error *folder_replace(const char *from, const char *to);

/** Write @json to @path, and release it. */
struct error *json_save(const char *path, json_t *json);
