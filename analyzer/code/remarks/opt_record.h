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

#define GCC_OPT_RECORD_SUFFIX ".opt-record.json.gz"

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

struct opt_record {
	// The caller sets the first three fields, to say what is wanted.
	const struct interner *symbols;
	const struct map *call_lines;
	uint64_t *bytes_left; // of the text that all records together may take

	struct interner strings;
	remark_list remarks;
	struct remark reasons[REMARK_KINDS]; // the first of each kind since the last verdict
	struct map mentioned;                // from a symbol to its instructions, or to 0
	const char *compiler;                // gcc's name and version
};

void opt_record_fini(struct opt_record *opt_record);

struct error *opt_record_read_gcc(struct opt_record *opt_record, gzFile file);
struct error *opt_record_read_llvm(struct opt_record *opt_record, gzFile file);

// The functions below serve the readers in gcc.c and llvm.c.

/** Count @size bytes as read. */
struct error *opt_record_spend(struct opt_record *opt_record, size_t size);

/** An error if @file did not end as it should. */
struct error *opt_record_check_end(gzFile file);

/** Add a reason, a verdict or a remark on a call. Its strings are copied. */
void opt_record_add(struct opt_record *opt_record, struct remark remark);

/** Forget the reasons since the last verdict. */
void opt_record_drop_reasons(struct opt_record *opt_record);
