// Writing profile.db. It is built aside and renamed into place. The first failure is remembered
// and reported by profile_writer_publish(), so that adding a row needs no check.
#pragma once

#include "profile/schema.h"

struct profile_writer {
	sqlite3 *database;
	char *path;
	char *aside;
	struct error *error;
	struct map by_table; // keyed by the address of a table's name
	ARRAY(sqlite3_stmt *) inserts;
};

struct value {
	enum {
		VALUE_NULL,
		VALUE_NUMBER,
		VALUE_TEXT,
		VALUE_BLOB,
	} type;
	uint64_t number; // or a blob's size
	const void *bytes;
};

static inline struct value value_number(uint64_t number)
{
	return (struct value){VALUE_NUMBER, number, NULL};
}

static inline struct value value_number_if(bool known, uint64_t number)
{
	return known ? value_number(number) : (struct value){0};
}

static inline struct value value_index(uint32_t index)
{
	return value_number_if(index != NONE, index);
}

static inline struct value value_text(const char *text)
{
	return (struct value){text ? VALUE_TEXT : VALUE_NULL, 0, text};
}

static inline struct value value_blob(const void *bytes, size_t size)
{
	return (struct value){VALUE_BLOB, size, size ? bytes : ""};
}

/** For about @threads. Call profile_writer_fini() whatever the result. */
struct error *profile_writer_init(struct profile_writer *writer, const char *path,
				  uint64_t threads);

/** Discards a profile that was not published. */
void profile_writer_fini(struct profile_writer *writer);

/** Add a row to @table, a string literal, with a value for each column. */
#define PROFILE_INSERT(writer, table, ...)                                                         \
	profile_writer_insert(writer, table, (const struct value[]){__VA_ARGS__},                  \
			      sizeof((const struct value[]){__VA_ARGS__}) / sizeof(struct value))

void profile_writer_insert(struct profile_writer *writer, const char *table,
			   const struct value *values, size_t count);

/** Add @profile's functions, frames, units, lambdas, settings and warnings. */
void profile_writer_add_names(struct profile_writer *writer, const struct profile *profile);

struct error *profile_writer_publish(struct profile_writer *writer);
