#include "compare/variants/read_run.h"

#include "base/files.h"
#include "base/text.h"
#include "compare/variants/main_program.h"
#include "profile/reader.h"

struct error *variant_read_run(variant_list *variants, const char *path)
{
	bool folder = path_is_folder(path);
	AUTO_FREE char *file = xformat("%s%s", path,
				       !folder                ? ""
				       : ends_with(path, "/") ? RUN_PROFILE
							      : "/" RUN_PROFILE);
	if (folder)
		TRY(variants->finish_if_needed(path, &file));
	struct error *error = profile_load(file, &variant_add_run(variants, file)->profile);
	if (error)
		variant_drop_run(variants);
	else
		main_program_align(variants);
	return error;
}
