#include "views/hotspot_columns.h"

#include "base/buffer.h"

static const char *list_uses(struct view *view, const struct mix *mix)
{
	static const char *const names[] = {"FMA", "div", "gather"};
	AUTO_BUFFER struct buffer text = {0};
	for (int part = MIX_FMA; part <= MIX_GATHER; part++) {
		if (mix->ns[part] > 0) {
			buffer_separate(&text, " ");
			buffer_add(&text, names[part - MIX_FMA]);
		}
	}
	return intern(&view->strings, text.length ? text.bytes : "none");
}

static void fill_cell(struct view *view, struct view_value *cell, const struct hotspot_cell *own)
{
	const struct mix *mix = &own->mix;
	cell[HOTSPOT_COVERAGE].number = own->coverage_pct;
	cell[HOTSPOT_TIME].number = own->time_s;
	if (mix->ns[MIX_ALL] == 0)
		return;
	cell[HOTSPOT_VECTOR].number = 100 - mix_pct(mix, MIX_SCALAR);
	cell[HOTSPOT_VECTOR_WIDTH].text = mix_vector_width_name(mix_vector_width(mix));
	cell[HOTSPOT_USES].text = list_uses(view, mix);
	cell[HOTSPOT_FMA].number = mix_pct(mix, MIX_FMA);
	cell[HOTSPOT_DIVIDE].number = mix_pct(mix, MIX_DIVIDE);
	cell[HOTSPOT_GATHER].number = 100 * mix->ns[MIX_GATHER] / mix->ns[MIX_ALL];
}

uint32_t hotspot_add_row(struct view *view, const struct hotspot *hotspot)
{
	uint32_t index = view_add_row(view, (struct view_row){.name = hotspot->name,
							      .detail = hotspot->function,
							      .file = hotspot->file,
							      .line = hotspot->line});
	for (uint32_t variant = 0; variant < view->variants; variant++)
		if (hotspot->cells[variant].build_id)
			fill_cell(view, view_cell(view, index, variant), &hotspot->cells[variant]);
	return index;
}

/** Lists of variants, for the notes. */
struct gaps {
	struct buffer imported;
	struct buffer covered; // each with the share of its time that the rows hold
	struct buffer unplaced;
	struct buffer textless;
};

static void gaps_fini(struct gaps *gaps)
{
	free(gaps->imported.bytes);
	free(gaps->covered.bytes);
	free(gaps->unplaced.bytes);
	free(gaps->textless.bytes);
}

static void list_if(bool condition, struct buffer *list, const char *item)
{
	if (!condition)
		return;
	buffer_separate(list, ", ");
	buffer_add(list, item);
}

static void find_gaps(struct gaps *gaps, const variant_list *variants, uint32_t variant,
		      const struct hotspots *hotspots, bool of_lines)
{
	const double notable_pct = 5;
	double all_pct = 0, unplaced_pct = 0, textless_pct = 0;
	ARRAY_EACH(hotspot, &hotspots->all) {
		const struct hotspot_cell *cell = &hotspot->cells[variant];
		all_pct += cell->coverage_pct;
		unplaced_pct += hotspot->file ? 0 : cell->coverage_pct;
		textless_pct += hotspot->file && !cell->text ? cell->coverage_pct : 0;
	}
	const char *name = variants->items[variant].name;
	bool imported = variant_run(variants, variant)->imported;
	AUTO_FREE char *share = xformat("%.0f%% in %s", all_pct, name);
	list_if(imported, &gaps->imported, name);
	list_if(!imported, &gaps->covered, share);
	list_if(!imported && (of_lines ? 100 - all_pct : unplaced_pct) >= notable_pct,
		&gaps->unplaced, name);
	list_if(textless_pct >= notable_pct, &gaps->textless, name);
}

void hotspot_note_origin(struct view *view, const variant_list *variants,
			 const struct hotspots *hotspots, enum hotspot_kind kind)
{
	bool of_lines = kind == HOTSPOT_LINE;
	view_note(view,
		  "From the flat samples. Vec%% is the share of floating-point arithmetic that "
		  "is vector; it is NA where there is none, and outside the hot functions.");
	AUTO(gaps_fini) struct gaps gaps = {0};
	for (uint32_t variant = 0; variant < variants->count; variant++)
		find_gaps(&gaps, variants, variant, hotspots, of_lines);
	if (gaps.covered.length)
		view_note(view, "Of all the time, these %s hold %s.", view->key,
			  gaps.covered.bytes);
	if (gaps.imported.length)
		view_note(view, "Imported tables have no %s: %s.", view->key, gaps.imported.bytes);
	if (gaps.unplaced.length)
		view_note(
			view, "Some code in %s has no debug data (-g), so %s.", gaps.unplaced.bytes,
			of_lines ? "it has no lines"
				 : "its loops are named by address and not matched across builds");
	if (gaps.textless.length)
		view_note(view,
			  "Source files were missing, or newer than the binary, in %s, so %s.",
			  gaps.textless.bytes,
			  of_lines ? "their text is NA"
				   : "a loop may have the line of its directive or body");
}

void hotspot_note_failures(struct view *view, const variant_list *variants, const char *consequence)
{
	for (uint32_t variant = 0; variant < variants->count; variant++)
		EACH_RUN(run, variants, variant)
			ARRAY_EACH(failure, &variants->runs.items[run].profile.disassembly_failures)
				view_note(view,
					  "Hot code of %s could not be disassembled (%s), so %s. "
					  "Install a recent binutils, or name its objdump "
					  "in " OBJDUMP_VARIABLE ", and record again.",
					  variants->items[variant].name, *failure, consequence);
}
