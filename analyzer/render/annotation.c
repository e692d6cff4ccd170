#include "render/annotation.h"

#include "base/text.h"
#include "render/html/html_data.h"
#include "render/text/terminal.h"

#include <math.h>

#define TIME_COLUMNS 7
#define TAB_COLUMNS 4
#define WARM_PCT 10 // of the function, for a line in bold
#define NO_LINE "(no line)"

/** Source text for any screen, with its tabs as spaces. The caller frees it. */
static char *source_text(const char *text)
{
	AUTO_BUFFER struct buffer spaced = {0};
	for (; text && *text; text++) {
		if (*text == '\t')
			buffer_format(&spaced, "%*s",
				      TAB_COLUMNS - (int)(spaced.length % TAB_COLUMNS), "");
		else
			buffer_add_char(&spaced, *text);
	}
	return printable(buffer_text(&spaced));
}

static size_t column_width(const struct table *table, uint32_t variant)
{
	return larger(TIME_COLUMNS, smaller(printable_columns(table->variants->items[variant].name),
					    MAX_VARIANT_COLUMNS));
}

/** The rest of a line, cut at the screen's edge. */
static void add_cut(const struct terminal *terminal, const char *text, size_t used)
{
	AUTO_FREE char *safe = source_text(text);
	const size_t least = 20;
	buffer_add_bytes(
		terminal->out, safe,
		text_prefix_size(safe, larger(terminal->options->columns, used + least) - used));
	terminal_end_line(terminal);
}

/** What follows the lines, as line 0 of the last one's file. */
static struct annotated_line rest_of(const struct annotation *annotation)
{
	return (struct annotated_line){
		.file = annotation->lines.items[annotation->lines.count - 1].file, .text = NO_LINE};
}

static double time_at(const struct annotation *annotation, const struct annotated_line *line,
		      uint32_t variant)
{
	return line->hotspot ? line->hotspot->cells[variant].time_s
	       : line->line  ? 0
			     : annotation->no_line_s[variant];
}

static void add_line(const struct terminal *terminal, const struct table *table,
		     const struct annotation *annotation, const struct annotated_line *line)
{
	const struct table_row *row = annotation->row;
	size_t used = 0;
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double time_s = time_at(annotation, line, variant);
		bool is_warm = time_s >= WARM_PCT / 100.0 * table_value(row, variant, COLUMN_TIME);
		size_t width = column_width(table, variant);
		terminal_style(terminal, is_warm ? BOLD : "");
		if (time_s > 0)
			buffer_format(terminal->out, "%*.3f ", (int)width, time_s);
		else
			terminal_spaces(terminal, width + 1);
		terminal_style(terminal, is_warm ? PLAIN : "");
		used += width + 1;
	}
	buffer_format(terminal->out, "%5.0u  ", line->line);
	add_cut(terminal, line->text, used + 7);
}

static void add_source(const struct terminal *terminal, const struct table *table,
		       const struct annotation *annotation)
{
	const struct annotated_line *previous = NULL;
	ARRAY_EACH(line, &annotation->lines) {
		if (!previous || strcmp(base_name(previous->file), base_name(line->file)) != 0) {
			size_t used = 0;
			terminal_end_line(terminal);
			terminal_style(terminal, BOLD);
			for (uint32_t variant = 0; variant < table->variants->count; variant++) {
				const char *name = table->variants->items[variant].name;
				size_t width = column_width(table, variant),
				       own = smaller(printable_columns(name), width);
				terminal_spaces(terminal, width - own);
				terminal_fitted(terminal, name, own);
				terminal_spaces(terminal, 1);
				used += width + 1;
			}
			buffer_add(terminal->out, " Line  ");
			terminal_style(terminal, PLAIN);
			add_cut(terminal, base_name(line->file), used + 7);
		} else if (line->line > previous->line + 1) {
			terminal_wrapped(terminal, "...", 0, 0);
		}
		add_line(terminal, table, annotation, line);
		previous = line;
	}
	if (annotation->no_line_s) {
		struct annotated_line rest = rest_of(annotation);
		add_line(terminal, table, annotation, &rest);
	}
}

static void add_loop(const struct terminal *terminal, const struct table *table,
		     const struct table_row *row, const struct annotated_loop *loop)
{
	const struct hotspot_cell *cell =
		loop->hotspot ? &loop->hotspot->cells[loop->variant] : NULL;
	AUTO_BUFFER struct buffer title = {0};
	buffer_format(&title, "%s: %s%s, %.2f s", table->variants->items[loop->variant].name,
		      cell ? "the loop at " : "outside the innermost loops",
		      cell ? loop->hotspot->name : "", loop->time_s);
	enum mix_part width = cell ? mix_vector_width(&cell->mix) : MIX_ALL;
	if (width != MIX_ALL)
		buffer_format(&title, ", %s%s", mix_vector_width_name(width),
			      width >= MIX_128 && width <= MIX_512 ? "-bit" : "");
	if (loop->verdict)
		buffer_format(&title, ". Vectorised? %s", loop->verdict);
	terminal_end_line(terminal);
	terminal_style(terminal, BOLD);
	terminal_wrapped(terminal, title.bytes, 0, GAP);
	terminal_style(terminal, PLAIN);
	if (loop->remedy.text) {
		terminal_spaces(terminal, GAP);
		terminal_wrapped(terminal, loop->remedy.text, GAP, GAP);
	}
	for (uint32_t i = 0; cell && i < cell->remarks.count; i++) {
		const struct remark_row *remark = &cell->remarks.items[i];
		AUTO_FREE char *text =
			xformat("%s:%u: %s", base_name(remark->file), remark->line, remark->text);
		terminal_spaces(terminal, GAP);
		terminal_wrapped(terminal, text, GAP, GAP + GAP);
	}
	ARRAY_EACH(instruction, &loop->instructions) {
		const uint64_t longest_instruction = 15;
		if (instruction > loop->instructions.items &&
		    instruction->address > instruction[-1].address + longest_instruction)
			terminal_wrapped(terminal, "...", 0, 0);
		size_t start = terminal->out->length;
		if (instruction->time_s > 0)
			buffer_format(terminal->out, "%6.1f%%",
				      100 * instruction->time_s /
					      table_value(row, loop->variant, COLUMN_TIME));
		else
			terminal_spaces(terminal, TIME_COLUMNS);
		buffer_format(terminal->out, " %5.0u  %6llx  ", instruction->line,
			      (unsigned long long)instruction->address);
		add_cut(terminal, instruction->text, terminal->out->length - start);
	}
}

void render_annotation(const struct table *table, const struct annotation *annotation,
		       const struct render_options *options, struct buffer *out)
{
	const struct terminal terminal = {options, out};
	const struct table_row *row = annotation->row;
	AUTO_BUFFER struct buffer title = {0};
	buffer_format(&title, "%s (%s):", row->label, row->id.module);
	for (uint32_t variant = 0; variant < table->variants->count; variant++) {
		double time_s = table_value(row, variant, COLUMN_TIME);
		buffer_format(&title, isnan(time_s) ? "%s NA" : "%s %.2f s", variant ? "," : "",
			      time_s);
		buffer_format(&title, " in %s", table->variants->items[variant].name);
	}
	terminal_wrapped(&terminal, title.bytes, 0, GAP);
	add_source(&terminal, table, annotation);
	bool has_text = false, has_code = false;
	ARRAY_EACH(line, &annotation->lines)
		has_text |= line->text != NULL;
	ARRAY_EACH(loop, &annotation->loops) {
		add_loop(&terminal, table, row, loop);
		has_code |= loop->instructions.count > 0;
	}
	AUTO_FREE char *notes = xformat(
		"%s%s%s",
		!annotation->lines.count ? "It has no source lines, which take a build with -g. "
		: has_text               ? "Lines have their Time, in seconds. "
			   : "Its source was not kept: it has little time, or the file was missing "
			     "or newer than the binary. ",
		annotation->sources_differ
			? "The variants' sources differ; lines without time are the first's. "
			: "",
		has_code ? "Instructions have their share of the function and their line. A sample "
			   "often lands just after the slow instruction."
			 : "No instructions were kept: only hot code of a recorded run has them.");
	terminal_end_line(&terminal);
	terminal_wrapped(&terminal, notes, 0, 0);
}

json_t *remarks_json(const remark_row_list *remarks)
{
	json_t *array = json_array();
	ARRAY_EACH(remark, remarks)
		json_array_append_new(array,
				      json_pack("{s:o, s:o, s:I}", "text", html_text(remark->text),
						"file", html_text(remark->file), "line",
						(json_int_t)remark->line));
	return array;
}

static json_t *line_json(const struct table *table, const struct annotation *annotation,
			 const struct annotated_line *line)
{
	json_t *times = json_array();
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		json_array_append_new(times, html_number(time_at(annotation, line, variant)));
	AUTO_FREE char *text = line->text ? source_text(line->text) : NULL;
	return json_pack("{s:o, s:I, s:o, s:o}", "file", html_text(base_name(line->file)), "line",
			 (json_int_t)line->line, "text", html_text(text), "time_s", times);
}

static json_t *loop_json(const struct table_row *row, const struct annotated_loop *loop)
{
	json_t *instructions = json_array();
	ARRAY_EACH(instruction, &loop->instructions)
		json_array_append_new(
			instructions,
			json_pack("[I, I, o, o]", (json_int_t)instruction->address,
				  (json_int_t)instruction->line,
				  html_number(round(1e4 * instruction->time_s /
						    table_value(row, loop->variant, COLUMN_TIME)) /
					      100),
				  html_text(instruction->text)));
	return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o, s:o}", "variant", (int)loop->variant,
			 "name", html_text(loop->hotspot ? loop->hotspot->name : NULL), "time_s",
			 html_number(loop->time_s), "vectorised", html_text(loop->verdict),
			 "remedy", html_text(loop->remedy.text), "remarks",
			 loop->hotspot ? remarks_json(&loop->hotspot->cells[loop->variant].remarks)
				       : json_array(),
			 "instructions", instructions);
}

json_t *annotation_json(const struct table *table, const struct annotation *annotation)
{
	json_t *lines = json_array(), *loops = json_array();
	ARRAY_EACH(line, &annotation->lines)
		json_array_append_new(lines, line_json(table, annotation, line));
	if (annotation->no_line_s) {
		struct annotated_line rest = rest_of(annotation);
		json_array_append_new(lines, line_json(table, annotation, &rest));
	}
	ARRAY_EACH(loop, &annotation->loops)
		json_array_append_new(loops, loop_json(annotation->row, loop));
	return json_pack("{s:o, s:o, s:o}", "name", html_text(annotation->row->label), "lines",
			 lines, "loops", loops);
}
