// Reading a table of profile.db, a row and a column at a time, for those who need more of it than
// `struct profile` holds.
#pragma once

#include "base/cursor.h"
#include "profile/reader.h"

/** As with a cursor, a failure stays set. */
struct row {
	sqlite3_stmt *statement;
	struct profile *profile; // keeps the texts
	void *argument;
	int column;
	bool failed;
};

/** Call @load for each row of @table, until one fails. @profile may be NULL if only plain texts are
 * read. */
struct error *rows_visit(struct profile_reader *reader, const char *columns, const char *table,
			 void (*load)(struct row *), struct profile *profile, void *argument);

/** Say that the file is damaged, and what to do. */
struct error *profile_damaged(const struct profile_reader *reader, struct error *error);

// Each reads the next column.
uint64_t row_number(struct row *row);
uint64_t row_count(struct row *row);                          // fails if it is negative
double row_real(struct row *row);                             // NAN for NULL
uint32_t row_index(struct row *row, uint32_t count);          // fails unless it is below @count
uint32_t row_optional_index(struct row *row, uint32_t count); // NONE for NULL
const char *row_text(struct row *row);                        // "" for NULL
const char *row_optional_text(struct row *row);
const char *row_plain_text(struct row *row); // or NULL; valid until the next row
struct cursor row_blob(struct row *row);     // the same
int row_choice(struct row *row, const char *const *names, int count);
