#include "code/remarks/record.h"

#include "base/buffer.h"

#include <ctype.h>

#define MAX_TEXT_SIZE 400
#define MAX_STRINGS 50000
#define MAX_REMARKS 100000

void record_fini(struct record *record)
{
	interner_fini(&record->strings);
	free(record->remarks.items);
	map_fini(&record->mentioned);
}

struct error *record_spend(struct record *record, size_t size)
{
	if (size > *record->bytes_left || record->remarks.count > MAX_REMARKS ||
	    record->strings.strings.count > MAX_STRINGS)
		return error_new("it is too large");
	*record->bytes_left -= size;
	return NULL;
}

struct error *record_check_end(gzFile file)
{
	int code;
	gzerror(file, &code);
	return code == Z_OK ? NULL : error_new("it is damaged");
}

/** The start of @text, on one line. */
static const char *keep_text(struct record *record, const char *text)
{
	struct buffer line = {0};
	for (; *text && line.length < MAX_TEXT_SIZE; text++) {
		if (!isspace((unsigned char)*text))
			buffer_add_char(&line, *text);
		else if (text[1] && !isspace((unsigned char)text[1]))
			buffer_separate(&line, " ");
	}
	return intern_owned(&record->strings, buffer_take(&line));
}

void record_drop_reasons(struct record *record)
{
	memset(record->reasons, 0, sizeof record->reasons);
}

void record_add(struct record *record, struct remark remark)
{
	bool is_verdict = remark.kind == REMARK_VECTORISED || remark.kind == REMARK_REFUSED;
	bool is_reason = !is_verdict && remark.symbol != NONE;
	if (is_reason && record->reasons[remark.kind].text &&
	    record->reasons[remark.kind].symbol == remark.symbol)
		return;
	remark.text = keep_text(record, remark.text);
	remark.loop_file = remark.file = keep_text(record, remark.file);
	remark.loop_line = remark.line;
	if (is_reason) {
		record->reasons[remark.kind] = remark;
		return;
	}
	bool has_reason = false;
	for (struct remark *reason = record->reasons;
	     is_verdict && reason < record->reasons + REMARK_KINDS; reason++) {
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
		ARRAY_PUSH(&record->remarks, *reason);
	}
	if (is_verdict)
		record_drop_reasons(record);
	if (remark.line)
		ARRAY_PUSH(&record->remarks, remark);
}
