// The compilers' remarks on a run's hot functions.
//
//	search.c	lists the records near the binaries and sources
//	provenance.c	judges which of them may be of the build that ran
//	gcc.c, llvm.c	read one, with opt_record.c
//	remarks.c	checks it against the code, and gives each function its remarks
//	attach.c	finds the loop that each is about
#pragma once

#include "code/hot.h"
#include "code/remarks/opt_record.h"

struct function_remarks {
	bool is_read;
	const char *rejection; // why a record was left out, or NULL
	remark_list remarks;   // on its loops, and on any hot calls of its file
};

struct remarks {
	struct interner strings;
	ARRAY(struct function_remarks) functions; // as the hot functions are numbered
};

/** @call_lines has the lines of hot calls as its keys. @folders are searched beside the usual ones.
 */
void remarks_init(struct remarks *remarks, const struct resolver *resolver,
		  const hot_function_list *functions, const struct map *call_lines,
		  const string_list *folders);
void remarks_fini(struct remarks *remarks);
