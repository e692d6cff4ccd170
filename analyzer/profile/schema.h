// The layout of profile.db: for each table, the struct that holds a row and the field of each
// column. All SQL is made from this. Only profile/ includes it.
//
// A new format only adds tables and columns, each marked with the version that brought it. A reader
// skips those that an older file lacks, and migrations.c fills them in, so no file is rewritten.
#pragma once

#include "base/error.h"
#include "profile/records.h"

#include <sqlite3.h>

#define PROFILE_VERSION 3
#define PROFILE_APPLICATION_ID 0x58505246 // "XPRF"

enum field_type {
	FIELD_ROW_NUMBER, // a column that counts the rows from 0, and has no field
	FIELD_BOOL,
	FIELD_U32,
	FIELD_U64,
	FIELD_TEXT,
	FIELD_CHOICE, // an enum, stored as a word
	FIELD_BLOB,
};

enum field_flag {
	FIELD_KEY = 1,
	FIELD_OPTIONAL = 2,       // NULL stands for NONE, UNKNOWN or a null pointer
	FIELD_ZERO_IS_NULL = 4,   // NULL stands for 0
	FIELD_ANY_BITS = 8,       // an address, which SQLite may take for a negative number
	FIELD_MAY_BE_ABSENT = 16, // in a table that a later version may add to an older profile
};

struct field {
	const char *column;
	enum field_type type;
	uint32_t offset;
	unsigned flags;
	uint32_t since; // the format that added it; 0 for the first
	const char *const *choices;
	uint32_t choice_count;
};

struct record_type {
	const char *table;
	size_t size;
	const struct field *fields;
	uint32_t field_count;
	uint32_t since;
	bool is_optional; // a profile of any format may have it or not
	/** Fills in what format @version lacks. New texts go into @strings. It may be NULL. */
	void (*migrate)(void *record, uint32_t version, struct interner *strings);
};

struct module_record {
	struct profile_module module;
	const char *name;
};

struct text_record {
	const char *text;
};

struct warning_record {
	const char *text;
	const char *kind;
	const char *subject;
	const char *cause;
	const char *remedy;
};

extern const struct record_type run_records, setting_records, warning_records, raw_file_records,
	host_records, module_records, unit_records, lambda_records, function_records, frame_records,
	event_records, count_records, file_records, address_records, line_records, loop_records,
	failure_records, path_records, process_records, thread_records, code_records, call_records,
	remark_records, instruction_records, source_records, wait_records, frame_steps_records,
	rank_steps_records;

/** The record types of all tables, followed by NULL. */
extern const struct record_type *const record_types[];

// `crossprof count` adds these tables, which are followed by NULL too.
extern const struct record_type counting_records, counting_warning_records, work_records,
	loop_work_records;
extern const struct record_type *const counting_record_types[];

// These read only some columns of the thread table, which is faster for large runs.
extern const struct record_type thread_weights_records, thread_facts_records;

static inline const struct record_type *spot_records(enum spot_kind kind)
{
	return kind == SPOT_LINE   ? &line_records
	       : kind == SPOT_LOOP ? &loop_records
				   : &code_records;
}

// From migrations.c.
void migrate_run(void *record, uint32_t version, struct interner *strings);
void migrate_spot(void *record, uint32_t version, struct interner *strings);
void migrate_warning(void *record, uint32_t version, struct interner *strings);

/** An error with SQLite's message for the last failure. */
static inline struct error *database_error(sqlite3 *database)
{
	return error_new("%s", sqlite3_errmsg(database));
}
