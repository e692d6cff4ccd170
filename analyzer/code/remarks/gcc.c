// gcc's record is one JSON array of a header, a tree of passes and a tree of remarks. Each object
// of those is cut out of the stream as it ends, and only the few that matter are parsed.

#include "base/text.h"
#include "code/remarks/opt_record.h"
#include "names/remarks.h"

#include <jansson.h>

#define MAX_NESTING 256
#define MAX_OBJECT_SIZE (16u << 20)
#define CHUNK_SIZE 65536

enum part {
	PART_HEADER = 1,
	PART_PASSES,
	PART_REMARKS,
};

struct reading {
	struct opt_record *opt_record;
	struct buffer text; // the objects that are open, with a 0 for each finished one within them
	size_t starts[MAX_NESTING]; // by depth
	uint32_t depth;
	enum part part;
	bool in_string;
	bool is_escaped;

	char *vectoriser; // the id of that pass, in quotes
	bool is_outer;    // the present analysis is of a loop around another
	char *distance;   // the note on a dependence, if nothing has come of it yet
};

static void reading_fini(struct reading *reading)
{
	free(reading->text.bytes);
	free(reading->vectoriser);
	free(reading->distance);
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

/** gcc appends whatever it dumps next to a message, so only its first line is taken. */
static char *message_of(const json_t *remark)
{
	struct buffer text = {0};
	size_t index;
	json_t *item;
	json_array_foreach(json_object_get(remark, "message"), index, item) {
		const char *piece = json_is_string(item) ? json_string_value(item) : "";
		buffer_format(&text, "%s%s%s%s", piece, text_at(item, "stmt"),
			      text_at(item, "expr"), text_at(item, "symtab_node"));
		if (strchr(piece, '\n'))
			break;
	}
	buffer_truncate(&text, strcspn(buffer_text(&text), "\n"));
	return buffer_take(&text);
}

/** The record lacks the text of some failures. A distance that was noted just before explains one.
 */
static void take_note(struct reading *reading, struct remark remark)
{
	const char *distance = "dependence distance  = ";
	free(TAKE(reading->distance));
	if (starts_with(remark.text, distance))
		reading->distance = xstrdup(remark.text);
	remark.kind = REMARK_REDUCTION;
	if (strstr(remark.text, "using an in-order"))
		opt_record_add(reading->opt_record, remark);
}

static void take_vectoriser(struct reading *reading, const char *kind, struct remark remark)
{
	reading->is_outer |= strstr(remark.text, "outer-loop") ||
			     strstr(remark.text, "nested loops") ||
			     strstr(remark.text, "nner loop") || strstr(remark.text, "loop nest ");
	if (strcmp(kind, "note") == 0) {
		take_note(reading, remark);
		return;
	}
	remark.kind = strstr(remark.text, "loop vectorized") ? REMARK_VECTORISED
		      : strstr(remark.text, "couldn't vectorize loop")
			      ? REMARK_REFUSED
			      : remark_kind_of_gcc(remark.text);
	AUTO_FREE char *distance = TAKE(reading->distance);
	if (distance && !*remark.text) {
		remark.kind = REMARK_DEPENDENCE;
		remark.text = distance;
	}
	bool is_verdict = remark.kind == REMARK_VECTORISED || remark.kind == REMARK_REFUSED;
	bool is_noise = remark.kind == REMARK_OTHER && !starts_with(remark.text, "not vectorized");
	if (remark.kind == REMARK_REFUSED && reading->is_outer)
		opt_record_drop_reasons(reading->opt_record);
	else if (!is_noise && (is_verdict || strcmp(kind, "failure") == 0))
		opt_record_add(reading->opt_record, remark);
	reading->is_outer &= !is_verdict;
}

/** The number of the wanted function that @text names, or NONE. */
static uint32_t find_symbol(const struct reading *reading, const char *text)
{
	const char *key = "\"function\": \"";
	uint32_t symbol = NONE;
	for (const char *at = text; symbol == NONE && (at = strstr(at, key));) {
		at += strlen(key);
		AUTO_FREE char *name = xstrndup(at, strcspn(at, "\""));
		symbol = interner_find(reading->opt_record->symbols, name);
	}
	return symbol;
}

static void take_remark(struct reading *reading, const char *text)
{
	bool of_call = reading->opt_record->call_lines->count && strstr(text, "not inlinable: ");
	if (!of_call && !(reading->vectoriser && strstr(text, reading->vectoriser)))
		return;
	// Most of a record is notes on each step of the analysis.
	if (!of_call && !strstr(text, "\"failure\"") && !strstr(text, "\"success\"") &&
	    !reading->distance && !strstr(text, "dependence distance") &&
	    !strstr(text, "in-order") && !strstr(text, "outer-loop"))
		return;
	uint32_t symbol = of_call ? NONE : find_symbol(reading, text);
	json_auto_t *object = of_call || symbol != NONE ? json_loads(text, 0, NULL) : NULL;
	if (!object)
		return;
	const json_t *location = json_object_get(object, "location");
	AUTO_FREE char *message = message_of(object);
	struct remark remark = {
		.kind = REMARK_NOT_INLINED,
		.symbol = symbol,
		.text = message,
		.file = text_at(location, "file"),
		.line = (uint32_t)json_integer_value(json_object_get(location, "line"))};
	if (!of_call) {
		*map_at(&reading->opt_record->mentioned, symbol) = 0;
		take_vectoriser(reading, text_at(object, "kind"), remark);
	} else if (map_get(reading->opt_record->call_lines, remark.line) != NONE) {
		remark.kind =
			strstr(message, "body not available") ? REMARK_NO_DEFINITION : remark.kind;
		opt_record_add(reading->opt_record, remark);
	}
}

static void take_object(struct reading *reading, const char *text)
{
	if (reading->part == PART_REMARKS) {
		take_remark(reading, text);
		return;
	}
	json_auto_t *object = reading->part == PART_HEADER || strstr(text, "\"vect\"")
				      ? json_loads(text, 0, NULL)
				      : NULL;
	const json_t *generator = json_object_get(object, "generator");
	if (generator)
		reading->opt_record->compiler =
			intern_format(&reading->opt_record->strings, "%s %s",
				      text_at(generator, "name"), text_at(generator, "version"));
	else if (!reading->vectoriser && strcmp(text_at(object, "name"), "vect") == 0)
		reading->vectoriser = xformat("\"%s\"", text_at(object, "id"));
}

/** The header, a pass or a remark is taken and cut out. Their smaller parts stay. */
static void close_object(struct reading *reading)
{
	size_t start = reading->starts[reading->depth];
	const char *text = reading->text.bytes + start;
	bool is_whole = reading->part == PART_HEADER
				? reading->depth == 1
				: strstr(text, reading->part == PART_PASSES ? "\"optgroups\": "
									    : "\"kind\": ") != NULL;
	if (!is_whole)
		return;
	take_object(reading, text);
	buffer_truncate(&reading->text, reading->depth > 2 ? start : 0);
	buffer_add_char(&reading->text, '0');
}

/** Take the bytes from @at up to the next bracket outside a string. NULL if they make no sense. */
static const char *take_bytes(struct reading *reading, const char *at, const char *end)
{
	const char *start = at;
	char bracket = '\0';
	for (; at < end && !bracket; at++) {
		if (reading->is_escaped)
			reading->is_escaped = false;
		else if (*at == '"')
			reading->in_string = !reading->in_string;
		else if (reading->in_string)
			reading->is_escaped = *at == '\\';
		else if ((*at | 0x20) == '{' || (*at | 0x20) == '}')
			bracket = *at;
	}
	buffer_add_bytes(&reading->text, start, (size_t)(at - start));
	if (bracket == '{' || bracket == '[') {
		if (reading->depth == MAX_NESTING)
			return NULL;
		reading->part += reading->depth == 1;
		reading->starts[reading->depth++] = reading->text.length - 1;
	} else if (bracket) {
		if (!reading->depth--)
			return NULL;
		if (bracket == '}' && reading->starts[reading->depth] < reading->text.length)
			close_object(reading);
	}
	return at;
}

struct error *opt_record_read_gcc(struct opt_record *opt_record, gzFile file)
{
	AUTO(reading_fini) struct reading reading = {.opt_record = opt_record};
	AUTO_FREE char *chunk = xcalloc(CHUNK_SIZE, 1);
	for (int size; (size = gzread(file, chunk, CHUNK_SIZE)) > 0;) {
		TRY(opt_record_spend(opt_record, (size_t)size));
		for (const char *at = chunk; at < chunk + size;)
			if (!(at = take_bytes(&reading, at, chunk + size)))
				return error_new("it is damaged");
		if (reading.text.length > MAX_OBJECT_SIZE)
			return error_new("one of its remarks is too large");
	}
	return reading.depth || reading.part != PART_REMARKS || !opt_record->compiler
		       ? error_new("it is damaged")
		       : opt_record_check_end(file);
}
