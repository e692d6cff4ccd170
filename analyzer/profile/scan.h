// Opening profile.db and stepping through its rows. Only profile/ includes it.
//
// The file is opened immutable, since cluster file systems lock badly. Nothing in it is trusted. As
// with the writer, the first failure is remembered, and every later scan is empty.
#pragma once

#include "profile/schema.h"

struct profile_reader {
	sqlite3 *database;
	const char *path;
	uint32_t version;
	struct error *error;
	struct interner strings; // holds the strings that migrations make
};

#define AUTO_PROFILE_READER AUTO(profile_reader_fini)

/** @path must outlive the reader. */
struct profile_reader profile_reader_open(const char *path);
void profile_reader_fini(struct profile_reader *reader);

/** Note that the file is damaged, unless something else is already wrong. */
void profile_reader_fail(struct profile_reader *reader, const char *reason);

struct row_scan {
	struct profile_reader *reader;
	const struct row_schema *type;
	struct interner *strings;
	sqlite3_stmt *statement;
	uint32_t rows;
};

struct row_scan row_scan_start(struct profile_reader *reader, const struct row_schema *type,
			       size_t size, struct interner *strings);
void row_scan_fini(struct row_scan *scan);
bool row_scan_next(struct row_scan *scan, void *db_row);

/** Mark the file as damaged unless the current row is @sound. Returns @sound. */
bool row_check(struct row_scan *scan, bool sound);

/**
 * Read each row of @type into the variable @db_row, with `scan` in scope. Texts are kept in
 * @strings, unless that is NULL.
 */
#define EACH_ROW(db_row, reader, type, strings)                                                    \
	for (AUTO(row_scan_fini) struct row_scan scan =                                            \
		     row_scan_start(reader, type, sizeof(db_row), strings);                        \
	     row_scan_next(&scan, &(db_row));)
