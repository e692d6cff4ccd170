#include "code/remarks/opt_record.h"

#include "base/buffer.h"

#include <ctype.h>

#define MAX_TEXT_SIZE 400
#define MAX_STRINGS 50000
#define MAX_REMARKS 100000

void opt_record_fini(struct opt_record *opt_record)
{
	interner_fini(&opt_record->strings);
	free(opt_record->remarks.items);
	map_fini(&opt_record->mentioned);
}

struct error *opt_record_spend(struct opt_record *opt_record, size_t size)
{
	if (size > *opt_record->bytes_left || opt_record->remarks.count > MAX_REMARKS ||
	    opt_record->strings.strings.count > MAX_STRINGS)
		return error_new("it is too large");
	*opt_record->bytes_left -= size;
	return NULL;
}

struct error *opt_record_check_end(gzFile file)
{
	int code;
	gzerror(file, &code);
	return code == Z_OK ? NULL : error_new("it is damaged");
}

/** The start of @text, on one line. */
static const char *keep_text(struct opt_record *opt_record, const char *text)
{
	struct buffer line = {0};
	for (; *text && line.length < MAX_TEXT_SIZE; text++) {
		if (!isspace((unsigned char)*text))
			buffer_add_char(&line, *text);
		else if (text[1] && !isspace((unsigned char)text[1]))
			buffer_separate(&line, " ");
	}
	return intern_owned(&opt_record->strings, buffer_take(&line));
}

void opt_record_drop_reasons(struct opt_record *opt_record)
{
	memset(opt_record->reasons, 0, sizeof opt_record->reasons);
}

void opt_record_add(struct opt_record *opt_record, struct remark remark)
{
	bool is_verdict = remark.kind == REMARK_VECTORISED || remark.kind == REMARK_REFUSED;
	bool is_reason = !is_verdict && remark.symbol != NONE;
	if (is_reason && opt_record->reasons[remark.kind].text &&
	    opt_record->reasons[remark.kind].symbol == remark.symbol)
		return;
	remark.text = keep_text(opt_record, remark.text);
	remark.loop_file = remark.file = keep_text(opt_record, remark.file);
	remark.loop_line = remark.line;
	if (is_reason) {
		opt_record->reasons[remark.kind] = remark;
		return;
	}
	bool has_reason = false;
	for (struct remark *reason = opt_record->reasons;
	     is_verdict && reason < opt_record->reasons + REMARK_KINDS; reason++) {
		// gcc vectorises a reduction's loads, and still adds up one lane after the other.
		bool applies = remark.kind == REMARK_REFUSED || reason->kind == REMARK_REDUCTION;
		if (!reason->text || reason->symbol != remark.symbol || !applies ||
		    (has_reason && reason->kind == REMARK_OTHER))
			continue;
		has_reason = true;
		reason->loop_file = remark.file;
		reason->loop_line = remark.line;
		if (!reason->line) {
			reason->file = remark.file;
			reason->line = remark.line;
		}
		ARRAY_PUSH(&opt_record->remarks, *reason);
	}
	if (is_verdict)
		opt_record_drop_reasons(opt_record);
	if (remark.line)
		ARRAY_PUSH(&opt_record->remarks, remark);
}
