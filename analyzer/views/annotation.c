#include "views/annotation.h"

#include "base/text.h"
#include "findings/advice.h"
#include "findings/causes.h"

#include <math.h>

// Lines without time are shown between two that have some, if they are no more than this.
#define MOST_QUIET_LINES 40
#define NEAR_LINES 2

// Lines that miss their function's time by less than this share of it hold all of it.
#define ROUNDING_SHARE 1e-4

struct error *annotator_init(struct annotator *annotator, const struct report *report)
{
	const variant_list *variants = report->table.variants;
	*annotator = (struct annotator){
		.report = report,
		.codes = xcalloc(variants->runs.count, sizeof(struct hot_code)),
		.sources = xcalloc(variants->count, sizeof(struct map)),
		.lines_by_row = xcalloc(report->table.match.rows.count, sizeof(index_list))};
	TRY(hotspots_load(&annotator->lines, &report->table, HOTSPOT_LINE));
	for (uint32_t i = 0; i < annotator->lines.all.count; i++)
		if (annotator->lines.all.items[i].row)
			ARRAY_PUSH(
				&annotator->lines_by_row[annotator->lines.all.items[i].row->number],
				i);
	for (uint32_t run = 0; run < variants->runs.count; run++)
		if (!variants->runs.items[run].imported)
			TRY(hot_code_load(&annotator->codes[run], variants->runs.items[run].path,
					  &variants->runs.items[run].profile, true));
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		const struct hot_code *code = &annotator->codes[variants->items[variant].first_run];
		for (uint32_t i = 0; i < code->source.count; i++)
			*map_at(&annotator->sources[variant],
				map_pair(interner_number(&annotator->files,
							 base_name(code->source.items[i].file)),
					 code->source.items[i].line)) = i;
	}
	return NULL;
}

void annotator_fini(struct annotator *annotator)
{
	const struct table *table = &annotator->report->table;
	for (uint32_t run = 0; run < table->variants->runs.count; run++)
		hot_code_fini(&annotator->codes[run]);
	for (uint32_t variant = 0; variant < table->variants->count; variant++)
		map_fini(&annotator->sources[variant]);
	for (uint32_t row = 0; row < table->match.rows.count; row++)
		free(annotator->lines_by_row[row].items);
	free(annotator->codes);
	free(annotator->sources);
	free(annotator->lines_by_row);
	interner_fini(&annotator->files);
	hotspots_fini(&annotator->lines);
}

/** The text of a line in the first variant that has it, and with a @hotspot has time there. */
static const char *text_at(struct annotation *annotation, const struct annotator *annotator,
			   const char *file, uint32_t line, const struct hotspot *hotspot)
{
	const variant_list *variants = annotator->report->table.variants;
	uint64_t key = map_pair(interner_find(&annotator->files, base_name(file)), line);
	const char *first = NULL, *found = NULL;
	for (uint32_t variant = 0; variant < variants->count; variant++) {
		uint32_t index = map_get(&annotator->sources[variant], key);
		if (index == NONE)
			continue;
		const char *text = annotator->codes[variants->items[variant].first_run]
					   .source.items[index]
					   .text;
		first = first ? first : text;
		annotation->sources_differ |= strcmp(first, text) != 0;
		if (!found && (!hotspot || hotspot->cells[variant].build_id))
			found = text;
	}
	return found || !hotspot ? found : hotspot->text ? hotspot->text : first;
}

static int compare_lines(const void *a, const void *b, void *own_file)
{
	const struct annotated_line *left = a, *right = b;
	const char *files[] = {base_name(left->file), base_name(right->file)};
	int order = ORDER(strcmp(files[0], own_file) != 0, strcmp(files[1], own_file) != 0);
	order = order ? order : strcmp(files[0], files[1]);
	order = order ? order : ORDER(left->line, right->line);
	return order ? order : ORDER(left->hotspot, right->hotspot);
}

static void add_quiet_lines(struct annotation *annotation, const struct annotator *annotator,
			    const char *file, int64_t first, int64_t end)
{
	for (int64_t line = first < 1 ? 1 : first; line < end; line++) {
		const char *text = text_at(annotation, annotator, file, (uint32_t)line, NULL);
		if (text)
			ARRAY_PUSH(&annotation->lines,
				   (struct annotated_line){.file = file,
							   .line = (uint32_t)line,
							   .text = text,
							   .hotspot = NULL});
	}
}

static void list_lines(struct annotation *annotation, const struct annotator *annotator)
{
	const struct match_row *id = &annotation->row->id;
	const char *own_file = id->file ? base_name(id->file) : "";
	AUTO_ARRAY ARRAY(struct annotated_line) timed = {0};
	ARRAY_EACH(index, &annotator->lines_by_row[annotation->row->number]) {
		const struct hotspot *hotspot = &annotator->lines.all.items[*index];
		if (hotspot->file)
			ARRAY_PUSH(&timed,
				   (struct annotated_line){.file = hotspot->file,
							   .line = hotspot->line,
							   .text = text_at(annotation, annotator,
									   hotspot->file,
									   hotspot->line, hotspot),
							   .hotspot = hotspot});
	}
	if (timed.count)
		qsort_r(timed.items, timed.count, sizeof *timed.items, compare_lines,
			(void *)own_file);
	int64_t next = 0; // the first line of this file that is not yet shown
	ARRAY_EACH(own, &timed) {
		bool is_last = own + 1 == timed.items + timed.count ||
			       strcmp(base_name(own[1].file), base_name(own->file)) != 0;
		bool follows_head = strcmp(base_name(own->file), own_file) == 0 && id->line &&
				    id->line >= next && id->line <= own->line;
		int64_t first = follows_head ? id->line : next;
		if (!first || own->line - first > MOST_QUIET_LINES) {
			if (follows_head)
				add_quiet_lines(annotation, annotator, own->file, first, first + 1);
			first = (int64_t)own->line - NEAR_LINES;
		}
		add_quiet_lines(annotation, annotator, own->file, first, own->line);
		ARRAY_PUSH(&annotation->lines, *own);
		next = (int64_t)own->line + 1;
		int64_t end = is_last || own[1].line > next + NEAR_LINES ? next + NEAR_LINES
									 : own[1].line;
		add_quiet_lines(annotation, annotator, own->file, next, end);
		next = is_last ? 0 : end > next ? end : next;
	}
}

/** A compiler gives no line to an instruction that it made from several. */
static void find_time_without_line(struct annotation *annotation, uint32_t variants)
{
	AUTO_FREE double *rest_s = xcalloc(variants, sizeof *rest_s);
	bool has_some = false;
	for (uint32_t variant = 0; variant < variants; variant++) {
		double whole_s = fmax(table_value(annotation->row, variant, COLUMN_TIME), 0);
		rest_s[variant] = whole_s;
		ARRAY_EACH(line, &annotation->lines)
			rest_s[variant] -= line->hotspot ? line->hotspot->cells[variant].time_s : 0;
		rest_s[variant] = rest_s[variant] > ROUNDING_SHARE * whole_s ? rest_s[variant] : 0;
		has_some |= rest_s[variant] > 0;
	}
	if (has_some && annotation->lines.count)
		annotation->no_line_s = TAKE(rest_s);
}

static int compare_loops(const void *a, const void *b)
{
	const struct annotated_loop *left = a, *right = b;
	int order = ORDER(left->variant, right->variant);
	order = order ? order : ORDER(right->time_s, left->time_s);
	return order ? order : ORDER(left->hotspot, right->hotspot);
}

static int compare_instructions(const void *a, const void *b)
{
	return ORDER(((const struct annotated_instruction *)a)->address,
		     ((const struct annotated_instruction *)b)->address);
}

static struct annotated_loop *loop_for(struct annotation *annotation, struct map *loops,
				       const struct report *report, uint32_t variant,
				       uint32_t hotspot)
{
	uint32_t *index = map_at(loops, hotspot);
	if (*index == NONE) {
		struct annotated_loop loop = {
			.variant = variant,
			.hotspot = hotspot == NONE ? NULL
						   : &report->measures.loops.all.items[hotspot]};
		if (loop.hotspot) {
			loop.verdict = cause_table[cause_of_loop(&report->measures.loops,
								 &loop.hotspot->cells[variant])]
					       .brief;
			loop.remedy = advice_for_loop(&report->measures, loop.hotspot, variant);
			loop.time_s = loop.hotspot->cells[variant].time_s;
		}
		*index = ARRAY_PUSH(&annotation->loops, loop);
	}
	return &annotation->loops.items[*index];
}

static void list_loops(struct annotation *annotation, const struct annotator *annotator,
		       uint32_t variant)
{
	const struct report *report = annotator->report;
	const struct table *table = &report->table;
	AUTO_MAP struct map loops = {0};
	AUTO_MAP struct map by_address = {0};
	EACH_RUN(run, table->variants, variant) {
		const struct profile *profile = &table->variants->runs.items[run].profile;
		double s_per_ns = 1e-9 / fmax((double)profile->summary.width, 1) /
				  table->variants->items[variant].runs;
		ARRAY_EACH(db_row, &annotator->codes[run].instructions) {
			if (table->match.placements[run][db_row->frame].any_row !=
			    annotation->row->number)
				continue;
			uint32_t hotspot = hotspots_find_loop(&report->measures.loops, table, run,
							      db_row->frame, db_row->loop);
			struct annotated_loop *loop =
				loop_for(annotation, &loops, report, variant, hotspot);
			uint32_t *index =
				map_at(&by_address, map_pair(hotspot, (uint32_t)db_row->address));
			if (*index == NONE)
				*index = ARRAY_PUSH(
					&loop->instructions,
					(struct annotated_instruction){.address = db_row->address,
								       .text = db_row->text,
								       .line = db_row->line,
								       .time_s = 0});
			loop->instructions.items[*index].time_s +=
				(double)db_row->self_ns * s_per_ns;
			loop->time_s += loop->hotspot ? 0 : (double)db_row->self_ns * s_per_ns;
		}
	}
	// A loop's remarks stand even where its instructions are not kept.
	for (uint32_t hotspot = 0; hotspot < report->measures.loops.all.count; hotspot++)
		if (report->measures.loops.all.items[hotspot].row == annotation->row &&
		    report->measures.loops.all.items[hotspot].cells[variant].coverage_pct >= 1)
			loop_for(annotation, &loops, report, variant, hotspot);
}

void annotation_init(struct annotation *annotation, const struct annotator *annotator,
		     const struct table_row *row)
{
	*annotation = (struct annotation){.row = row};
	list_lines(annotation, annotator);
	find_time_without_line(annotation, annotator->report->table.variants->count);
	for (uint32_t variant = 0; variant < annotator->report->table.variants->count; variant++)
		list_loops(annotation, annotator, variant);
	ARRAY_SORT(&annotation->loops, compare_loops);
	ARRAY_EACH(loop, &annotation->loops)
		ARRAY_SORT(&loop->instructions, compare_instructions);
}

void annotation_fini(struct annotation *annotation)
{
	ARRAY_EACH(loop, &annotation->loops) {
		free(loop->instructions.items);
		remedy_fini(&loop->remedy);
	}
	free(annotation->no_line_s);
	free(annotation->loops.items);
	free(annotation->lines.items);
}
