#include "compare/variants/load.h"

#include "base/files.h"
#include "base/text.h"
#include "compare/import/variants.h"
#include "compare/variants/read_run.h"
#include "compare/variants/repeats.h"
#include "profile/file_header.h"
#include "profile/reader.h"

struct error *variants_add(variant_list *variants, const char *argument)
{
	const char *path = argument;
	AUTO_FREE char *name = NULL;
	const char *equals = strchr(argument, '=');
	if (equals && equals > argument && equals[1] && !path_exists(argument)) {
		name = xstrndup(argument, (size_t)(equals - argument));
		path = equals + 1;
	}
	if (path_is_folder(path) && folder_holds_repeats(variants, path))
		return repeats_add(variants, name, path);
	if (path_is_folder(path) ? !folder_is_run(variants, path) && folder_holds_tables(path)
				 : !file_is_database(path) && !ends_with(path, ".db"))
		return imported_variants_add(variants, name, path);
	variant_begin(variants, name ? name : path);
	return variant_read_run(variants, path);
}
