#include "cli/summary.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "compare/notes.h"
#include "compare/table_build.h"
#include "compare/variants/load.h"
#include "names/shorten.h"
#include "render/render.h"

#include <unistd.h>

#define TOP_FUNCTIONS 5
#define NUMBER_COLUMNS 24

static void print_top(const struct table *table)
{
	size_t columns = terminal_columns(STDERR_FILENO);
	for (uint32_t i = 0; i < table->rows.count && i < TOP_FUNCTIONS; i++) {
		const struct table_row *row = &table->rows.items[i];
		bool plain = strcmp(row->id.module, NAME_BINARY) == 0 ||
			     starts_with(row->label, row->id.module) ||
			     strcmp(row->id.module, NAME_UNKNOWN_MODULE) == 0;
		AUTO_FREE char *module = plain ? xstrdup("") : xformat(" (%s)", row->id.module);
		size_t used = NUMBER_COLUMNS + strlen(module);
		AUTO_FREE char *name =
			shorten_name(row->label, columns > used + 16 ? columns - used : 16);
		say("  %6.2f%% %8.2f s  %s%s", table_value(row, 0, COLUMN_COVERAGE),
		    table_value(row, 0, COLUMN_TIME), name, module);
	}
}

struct error *summary_print(const char *run, const char *verb, enum finish_outcome outcome)
{
	AUTO(variant_list_fini) variant_list variants = variant_list_new();
	TRY(variants_add(&variants, run));
	AUTO(table_fini) struct table table;
	TRY(table_init_totals(&table, &variants));

	AUTO_FREE char *shape = render_shape(&table, 0, SHAPE_ALL);
	say("crossprof: %s %s: %.2f s, %s", verb, run, table.outcomes[0].wall_s, shape);
	print_top(&table);
	ARRAY_EACH(warning, &table.warnings)
		if (notes_relevance(&table, warning))
			warn(warning->cause, warning->remedy);
	if (outcome == FINISH_KEPT_RAW)
		say("The raw files are kept, since finishing again may give more.");
	AUTO_FREE char *path = xformat("%s%s", run[0] == '-' ? "./" : "", run);
	AUTO_FREE char *quoted = shell_word(path);
	say("Next: crossprof report %s, or crossprof compare %s OTHER_RUN", quoted, quoted);
	return NULL;
}
