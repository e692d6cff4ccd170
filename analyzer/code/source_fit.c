#include "code/source_fit.h"

#include "base/text.h"
#include "names/files.h"

#include <dwarf.h>
#include <strings.h>

/** Whether a statement can be on the Fortran line @text. Directives, such as !$omp, count. */
static bool has_fortran_code(const char *text)
{
	const char *start = skip_spaces(text);
	return *start && (*start != '!' || strchr(start, '$'));
}

static bool has_code_at(const struct source *source, uint32_t line, size_t column, bool is_fortran)
{
	const char *text = source_line(source, line);
	// Fortran compilers do not agree on what a column is.
	if (is_fortran)
		return has_fortran_code(text);
	if (!column)
		return line <= source->starts.count;
	// Compilers do not count a byte order mark alike, and clang points past a directive's end.
	if (starts_with(text, "\xef\xbb\xbf") ||
	    (*skip_spaces(text) == '#' && strstr(text, "pragma")))
		return true;
	if (column > strlen(text) || strchr(" \t\r", text[column - 1]))
		return false;
	// clang points at the end of `= default`, but none points into the middle of a word.
	return column == 1 || !is_identifier_char(text[column]) ||
	       !is_identifier_char(text[column - 1]) || !is_identifier_char(text[column - 2]);
}

static void test_rows(const struct source *source, const char *path, struct debug *debug,
		      struct debug_unit *unit, bool is_fortran, struct source_fit *fit)
{
	Dwarf_Lines *rows;
	size_t count;
	if (dwarf_getsrclines(&unit->die, &rows, &count) != 0)
		return;
	AUTO_MAP struct map is_wanted = {0}; // by the name in the line table
	AUTO_MAP struct map tested = {0};
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		const char *name = dwarf_linesrc(row, NULL, NULL);
		uint32_t *wanted = map_at(&is_wanted, (uintptr_t)name);
		if (*wanted == NONE)
			*wanted = debug_resolve_path(debug, &unit->die, name) == path;
		int line, column;
		if (!*wanted || dwarf_lineno(row, &line) != 0 || line <= 0 ||
		    dwarf_linecol(row, &column) != 0 || column < 0)
			continue;
		uint32_t *seen = map_at(&tested, map_pair((uint32_t)line, (uint32_t)column));
		if (*seen != NONE)
			continue;
		*seen = true;
		fit->places++;
		fit->misses += !has_code_at(source, (uint32_t)line, (size_t)column, is_fortran);
	}
}

static bool continues_statement(const struct source *source, uint32_t line)
{
	const char *text = source_line(source, line);
	const size_t mark_column = 6; // of fixed form
	return strchr(source_line(source, line - 1), '&') || *skip_spaces(text) == '&' ||
	       strspn(text, " ") == mark_column - 1 || strchr(text, '&');
}

/** Fortran has few empty lines to miss on, so the lines of its procedures are tested too. */
static void test_procedures(const struct source *source, const char *path, struct debug *debug,
			    struct debug_unit *unit, struct source_fit *fit)
{
	static const char *const words[] = {"subroutine", "function", "entry", "procedure"};
	ARRAY_EACH(function, &unit->functions) {
		if (!function->range.end)
			continue;
		Dwarf_Die die = debug->scopes.items[function->index].die;
		const char *name = dwarf_diename(&die);
		uint32_t line = (uint32_t)debug_number(&die, DW_AT_decl_line);
		// A main program needs no statement, and compilers add functions of their own.
		if (!name || !line || strpbrk(name, ".$") || strcasestr(name, "main") ||
		    *name == '_' || debug_flag(&die, DW_AT_artificial) ||
		    debug_declared_file(debug, &die) != path)
			continue;
		const char *text = source_line(source, line);
		bool fits = strcasestr(text, name) || continues_statement(source, line);
		for (size_t i = 0; i < COUNT_OF(words); i++)
			fits |= strcasestr(text, words[i]) != NULL;
		fit->places++;
		fit->misses += !fits;
	}
}

static bool names_file(struct debug_unit *unit, const char *path)
{
	Dwarf_Files *files;
	size_t count;
	if (dwarf_getsrcfiles(&unit->die, &files, &count) != 0)
		return false;
	for (size_t i = 0; i < count; i++) {
		const char *name = dwarf_filesrc(files, i, NULL, NULL);
		if (name && strcmp(base_name(name), base_name(path)) == 0)
			return true;
	}
	return false;
}

struct source_fit source_fit_test(const struct source *source, const char *path,
				  struct debug *debug)
{
	struct source_fit fit = {0};
	ARRAY_EACH(unit, &debug->units) {
		if (!unit->functions.count || !names_file(unit, path))
			continue;
		// Link-time optimisation may put several languages in a unit.
		enum language language = language_of_file(path);
		bool is_fortran =
			(language ? language : debug_language(&unit->tree)) == LANGUAGE_FORTRAN;
		test_rows(source, path, debug, unit, is_fortran, &fit);
		if (is_fortran)
			test_procedures(source, path, debug, unit, &fit);
	}
	return fit;
}
