// LLVM's record is a YAML document for each remark. Only those that matter are parsed.

#include "base/text.h"
#include "code/remarks/opt_record.h"
#include "names/remarks.h"

#include <yaml.h>

#define MAX_DOCUMENT_SIZE (1u << 20)
#define PIECE_SIZE 4096

/** The values of one document. Its arguments, one after the other, are its text. */
struct document {
	struct buffer name;
	struct buffer file;
	struct buffer line;
	struct buffer text;
};

static void document_fini(struct document *document)
{
	free(document->name.bytes);
	free(document->file.bytes);
	free(document->line.bytes);
	free(document->text.bytes);
}

/** Where the value of @key goes, within @depth mappings of which the outermost has @outer. */
static struct buffer *place_of(struct document *document, int depth, const char *outer,
			       const char *key)
{
	if (depth == 1)
		return strcmp(key, "Name") == 0 ? &document->name : NULL;
	if (depth != 2)
		return NULL;
	return strcmp(outer, "Args") == 0 ? &document->text
	       : strcmp(key, "File") == 0 ? &document->file
	       : strcmp(key, "Line") == 0 ? &document->line
					  : NULL;
}

static bool document_parse(struct document *document, const struct buffer *text)
{
	const int deepest = 4;
	yaml_parser_t parser;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)text->bytes, text->length);
	AUTO_FREE char *key = NULL;
	AUTO_FREE char *outer = xstrdup("");
	bool has_ended = false;
	yaml_event_t event;
	for (int depth = 0, lists = 0;
	     !has_ended && depth + lists <= deepest && yaml_parser_parse(&parser, &event);
	     yaml_event_delete(&event)) {
		has_ended = event.type == YAML_STREAM_END_EVENT;
		if (event.type == YAML_SCALAR_EVENT && !key) {
			key = xstrdup((const char *)event.data.scalar.value);
			continue;
		}
		struct buffer *place = event.type == YAML_SCALAR_EVENT
					       ? place_of(document, depth, outer, key)
					       : NULL;
		if (place)
			buffer_add(place, (const char *)event.data.scalar.value);
		if (key && depth == 1) {
			free(outer);
			outer = TAKE(key);
		}
		free(TAKE(key));
		depth += (event.type == YAML_MAPPING_START_EVENT) -
			 (event.type == YAML_MAPPING_END_EVENT);
		lists += (event.type == YAML_SEQUENCE_START_EVENT) -
			 (event.type == YAML_SEQUENCE_END_EVENT);
	}
	yaml_parser_delete(&parser);
	return has_ended;
}

/** What follows @key in @text, without spaces and a quote; "" if it is not there. */
static const char *value_after(const char *text, const char *key)
{
	const char *at = strstr(text, key);
	return at ? at + strlen(key) + strspn(at + strlen(key), " '") : "";
}

static void take_loop(struct opt_record *opt_record, const char *name, bool has_passed,
		      struct remark remark)
{
	remark.kind = remark_kind_of_llvm(name, remark.text);
	if (strcmp(name, "VectorizationNotBeneficial") == 0)
		opt_record_add(opt_record,
			       remark); // This remark is the reason, and may be the verdict too.
	else if (remark.kind == REMARK_UNPROFITABLE)
		return;
	if (has_passed)
		opt_record_drop_reasons(opt_record);
	if (strcmp(name, "Vectorized") == 0)
		remark.kind = REMARK_VECTORISED;
	else if (remark.kind == REMARK_UNPROFITABLE || strcmp(name, "MissedDetails") == 0)
		remark.kind = REMARK_REFUSED;
	else if (has_passed)
		return;
	opt_record_add(opt_record, remark);
}

static bool take_document(struct opt_record *opt_record, const struct buffer *whole)
{
	const char *text = buffer_text(whole), *pass = value_after(text, "\nPass:");
	const char *function = value_after(text, "\nFunction:");
	bool of_call = starts_with(pass, "inline\n") && starts_with(text, "--- !Missed") &&
		       map_get(opt_record->call_lines,
			       strtoull(value_after(text, "Line:"), NULL, 10)) != NONE;
	bool of_size = starts_with(value_after(text, "\nName:"), "InstructionCount\n");
	if (!of_call && !of_size && !starts_with(pass, "loop-vectorize\n"))
		return true;
	AUTO_FREE char *name = xstrndup(function, strcspn(function, "'\n"));
	uint32_t symbol = of_call ? NONE : interner_find(opt_record->symbols, name);
	if (!of_call && symbol == NONE)
		return true;
	AUTO(document_fini) struct document document = {0};
	if (!document_parse(&document, whole))
		return false;
	const char *title = buffer_text(&document.name);
	struct remark remark = {.kind = strcmp(title, "NoDefinition") == 0 ? REMARK_NO_DEFINITION
									   : REMARK_NOT_INLINED,
				.symbol = symbol,
				.text = buffer_text(&document.text),
				.file = buffer_text(&document.file),
				.line = (uint32_t)strtoul(buffer_text(&document.line), NULL, 10)};
	if (of_call)
		opt_record_add(opt_record, remark);
	else if (of_size)
		*map_at(&opt_record->mentioned, symbol) =
			(uint32_t)strtoul(remark.text, NULL, 10) & INT32_MAX;
	else
		take_loop(opt_record, title, starts_with(text, "--- !Passed"), remark);
	return true;
}

struct error *opt_record_read_llvm(struct opt_record *opt_record, gzFile file)
{
	AUTO_BUFFER struct buffer text = {0};
	char piece[PIECE_SIZE];
	for (z_off_t done = 0; gzgets(file, piece, sizeof piece); done = gztell(file)) {
		TRY(opt_record_spend(opt_record, (size_t)(gztell(file) - done)));
		if (!text.length && !starts_with(piece, "--- !"))
			return error_new("it is damaged, or not in YAML");
		buffer_add(&text, piece);
		if (text.length > MAX_DOCUMENT_SIZE)
			return error_new("one of its remarks is too large");
		if (strcmp(piece, "...\n") != 0)
			continue;
		if (!take_document(opt_record, &text))
			return error_new("it is damaged");
		buffer_truncate(&text, 0);
	}
	return text.length ? error_new("it is cut short") : opt_record_check_end(file);
}
