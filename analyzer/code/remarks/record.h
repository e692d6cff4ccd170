// Reading one optimisation record, as -fsave-optimization-record writes it. A record can be huge,
// so it is streamed, and only what concerns the hot functions and calls is kept.
//
// Both compilers give their reasons first, each at any line of a loop, and then a verdict at the
// line of the loop or of its directive.
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "base/kinds.h"

#include <zlib.h>

#define GCC_RECORD_SUFFIX ".opt-record.json.gz"

struct remark {
	enum remark_kind kind;
	uint32_t symbol; // the number of its function; NONE for a remark on a call
	const char *text;
	const char *file;
	uint32_t line;
	const char *loop_file; // where the verdict stands
	uint32_t loop_line;
};

typedef ARRAY(struct remark) remark_list;

struct record {
	// These say what is wanted.
	const struct interner *symbols;
	const struct map *call_lines;
	uint64_t *bytes_left; // of the text that all records together may take

	struct interner strings;
	remark_list remarks;
	struct remark reasons[REMARK_KINDS]; // the first of each kind since the last verdict
	struct map mentioned;                // from a symbol to its instructions, or to 0
	const char *compiler;                // gcc's name and version
};

void record_fini(struct record *record);

struct error *record_read_gcc(struct record *record, gzFile file);
struct error *record_read_llvm(struct record *record, gzFile file);

// The rest is for those two.

/** Count @size bytes as read. */
struct error *record_spend(struct record *record, size_t size);

/** An error if @file did not end as it should. */
struct error *record_check_end(gzFile file);

/** Add a reason, a verdict or a remark on a call. Its strings are copied. */
void record_add(struct record *record, struct remark remark);

/** Forget the reasons since the last verdict. */
void record_drop_reasons(struct record *record);
