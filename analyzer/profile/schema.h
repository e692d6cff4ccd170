// The layout of profile.db: for each table, the struct that holds a row and the field of each
// column. All SQL is made from this. Only profile/ includes it.
//
// A new format only adds tables and columns, each marked with the version that brought it. A reader
// skips those that an older file lacks, and migrations.c fills them in, so no file is rewritten.
//
// To make a new format:
//
// 1. Raise PROFILE_VERSION.
// 2. Add the fields to the row's struct, and to the end of its table in schema.c, with `.since` set
//    to the new version. Older files read them as NULL, and a new table as empty.
// 3. If a field can be worked out from older ones, do so in migrations.c.
// 4. Finish tests/golden/v1/unfinished into tests/golden/vN/spin.db.
#pragma once

#include "base/error.h"
#include "profile/rows.h"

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

struct row_schema {
	const char *table;
	size_t size;
	const struct field *fields;
	uint32_t field_count;
	uint32_t since;
	bool is_optional; // a profile of any format may have it or not
	/** Fills in what format @version lacks. New texts go into @strings. It may be NULL. */
	void (*migrate)(void *db_row, uint32_t version, struct interner *strings);
};

struct module_row {
	struct profile_module module;
	const char *name;
};

struct text_row {
	const char *text;
};

struct warning_row {
	const char *text;
	const char *kind;
	const char *subject;
	const char *cause;
	const char *remedy;
};

extern const struct row_schema run_schema, setting_schema, warning_schema, raw_file_schema,
	host_schema, module_schema, unit_schema, lambda_schema, function_schema, frame_schema,
	event_schema, event_total_schema, file_schema, address_schema, line_schema, loop_schema,
	failure_schema, path_schema, process_schema, thread_schema, code_schema, call_schema,
	remark_schema, instruction_schema, source_schema, wait_schema, frame_steps_schema,
	rank_steps_schema;

/** The row schemas of all tables, followed by NULL. */
extern const struct row_schema *const row_schemas[];

// `crossprof count` adds these tables, which are followed by NULL too.
extern const struct row_schema counting_schema, counting_warning_schema, work_schema,
	loop_work_schema;
extern const struct row_schema *const counting_row_schemas[];

// A table of `--messages` is made with its first row.
extern const struct row_schema message_run_schema, message_site_schema, message_pair_schema;

// These schemas read only some columns of the thread table, which is faster for large runs.
extern const struct row_schema thread_weights_schema, thread_facts_schema;

static inline const struct row_schema *hotspot_schemas(enum hotspot_kind kind)
{
	return kind == HOTSPOT_LINE   ? &line_schema
	       : kind == HOTSPOT_LOOP ? &loop_schema
				      : &code_schema;
}

// From migrations.c.
void migrate_run(void *db_row, uint32_t version, struct interner *strings);
void migrate_hotspot(void *db_row, uint32_t version, struct interner *strings);
void migrate_warning(void *db_row, uint32_t version, struct interner *strings);

/** An error with SQLite's message for the last failure. */
static inline struct error *database_error(sqlite3 *database)
{
	return error_new("%s", sqlite3_errmsg(database));
}
