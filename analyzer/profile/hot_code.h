// What a profile keeps of its hot code, beside the lines and loops.
#pragma once

#include "profile/rows.h"

/** Zeroed, it is empty. */
struct hot_code {
	struct interner strings;
	ARRAY(struct call_row) calls;
	ARRAY(struct remark_row) remarks;
	ARRAY(struct instruction_row) instructions;
	ARRAY(struct source_row) source;
};

/** Load the calls and remarks of @profile, which is that at @path; @with_text, the rest too. */
struct error *hot_code_load(struct hot_code *code, const char *path, const struct profile *profile,
			    bool with_text);
void hot_code_fini(struct hot_code *code);
