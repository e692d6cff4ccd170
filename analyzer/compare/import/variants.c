#include "compare/import/variants.h"

#include "base/files.h"
#include "base/map.h"
#include "base/text.h"
#include "compare/import/import.h"
#include "names/labels.h"

#include <glob.h>
#include <math.h>

static uint32_t imported_module(struct profile *profile, struct map *modules, const char *name)
{
	uint32_t *index = map_at(modules, interned_key(name));
	if (*index == NONE) {
		enum module_kind kind =
			strcmp(name, NAME_BINARY) == 0 ? MODULE_BINARY : MODULE_LIBRARY;
		const char *own = intern(&profile->strings, name);
		*index = ARRAY_PUSH(
			&profile->modules,
			(struct profile_module){.kind = kind, .path = own, .build_id = ""});
	}
	return *index;
}

static void read_own_label(struct profile *profile, struct profile_function *function)
{
	struct label_parts parts = label_parse(function->name, &profile->strings);
	function->name = parts.name;
	function->file = parts.file;
	function->line = parts.line;
	function->local = parts.is_namesake;
	function->signature = parts.lambda_signature;
	function->language = parts.lambda_signature ? LANGUAGE_CXX : LANGUAGE_UNKNOWN;
}

static struct profile_function imported_function(struct profile *profile,
						 const struct imported_row *row)
{
	struct profile_function function = {.name = intern(&profile->strings, row->name),
					    .address = row->number,
					    .parent = NONE};
	if (is_one_of(row->name, strlen(row->name),
		      NAME_UNKNOWN_FUNCTION " " NAME_UNKNOWN_KERNEL " " NAME_UNSAMPLED))
		function.kind = FUNCTION_NAMELESS;
	else if (starts_with(row->name, row->module) &&
		 starts_with(row->name + strlen(row->module), "+0x"))
		function.kind = FUNCTION_STRIPPED;
	else
		read_own_label(profile, &function);
	if (row->file && !function.file && !label_region_part(function.name)) {
		function.file = intern(&profile->strings, row->file);
		function.line = row->line;
	}
	return function;
}

/** CSV and JSON give every function's file, which tells it from others only where it has to. */
static void mark_namesakes(struct profile *profile)
{
	AUTO_MAP struct map copies = {0}; // how often a name occurs in a module, minus 1
	for (int pass = 0; pass < 2; pass++) {
		ARRAY_EACH(function, &profile->functions) {
			uint32_t name = interner_number(&profile->strings, function->name);
			uint32_t *count = map_at(&copies, map_pair(function->module, name));
			if (pass == 0)
				++*count;
			else
				function->local |= *count > 0 && function->file;
		}
	}
}

static void fill_imported(struct run *run, const struct imported_variant *variant)
{
	struct profile *profile = &run->profile;
	run->imported = true;
	AUTO_MAP struct map modules = {0};
	ARRAY_EACH(row, &variant->rows) {
		struct imported_values line;
		memcpy(line.values, row->values, sizeof line.values);
		struct profile_function function = imported_function(profile, row);
		function.module = imported_module(profile, &modules, row->module);
		double weight = fmin(fmax(line.values[COLUMN_COVERAGE], 0), 100) * 1e9;
		uint32_t index = ARRAY_PUSH(&profile->functions, function);
		ARRAY_PUSH(&profile->frames, (struct profile_frame){.function = index,
								    .outer = NONE,
								    .self_ns = (uint64_t)weight});
		ARRAY_PUSH(&run->lines, line);
	}
	mark_namesakes(profile);
}

/** A variant that the file does not name is called @name, or else @usual_name. */
static struct error *add_file(variant_list *variants, const char *name, const char *usual_name,
			      const char *path)
{
	AUTO_BUFFER struct buffer content = {0};
	struct error *error = file_read(path, IMPORT_MAX_SIZE, &content);
	if (error)
		return error_advise(error, "Give a run's folder, its profile.db, or a table.");
	AUTO(import_fini) struct imported_table table = {0};
	if ((error = import_parse(buffer_text(&content), content.length, &table)))
		return error_wrap(error, "%s", path);

	ARRAY_EACH(imported, &table.variants) {
		const char *own = imported->name ? imported->name : usual_name;
		AUTO_FREE char *full = !name                       ? xstrdup(own)
				       : table.variants.count == 1 ? xstrdup(name)
								   : xformat("%s/%s", name, own);
		variant_begin(variants, full)->wrong_answer =
			imported->wrong_answer ? xstrdup(imported->wrong_answer) : NULL;
		fill_imported(variant_add_run(variants, path), imported);
	}
	return NULL;
}

/** List the tables of a comparison's folder, of one run's, or else of a whole experiment's. */
static void list_tables(const char *folder, string_list *tables)
{
	static const char *const places[] = {"functions.html", "lprof_functions.csv",
					     "shared/lprof_*/lprof_functions.csv"};
	AUTO_BUFFER struct buffer literal = {0};
	for (const char *c = folder; *c; c++)
		if (*c != '/' || c[1])
			buffer_format(&literal, strchr("*?[\\", *c) ? "\\%c" : "%c", *c);
	for (size_t i = 0; i < COUNT_OF(places) && !tables->count; i++) {
		AUTO_FREE char *pattern = xformat("%s/%s", buffer_text(&literal), places[i]);
		glob_t found;
		if (glob(pattern, 0, NULL, &found) != 0)
			continue;
		for (size_t j = 0; j < found.gl_pathc; j++)
			ARRAY_PUSH(tables, xstrdup(found.gl_pathv[j]));
		globfree(&found);
	}
	string_list_sort_by_version(tables);
}

bool folder_holds_tables(const char *path)
{
	AUTO(string_list_fini) string_list tables = {0};
	list_tables(path, &tables);
	return tables.count;
}

struct error *imported_variants_add(variant_list *variants, const char *name, const char *path)
{
	AUTO(string_list_fini) string_list tables = {0};
	if (path_is_folder(path))
		list_tables(path, &tables);
	if (tables.count <= 1)
		return add_file(variants, name, path, tables.count ? tables.items[0] : path);
	ARRAY_EACH(table, &tables) {
		// An experiment's runs are in folders such as lprof_npsu_run_3.
		AUTO_FREE char *folder = xstrndup(*table, (size_t)(base_name(*table) - 1 - *table));
		const char *run = strstr(base_name(folder), "run_");
		AUTO_FREE char *full = xformat("%s%s%s", name ? name : "", name ? "/" : "",
					       run ? run : base_name(folder));
		TRY(add_file(variants, full, full, *table));
	}
	return NULL;
}
