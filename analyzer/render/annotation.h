// An annotation for a terminal, and as JSON for programs and for the page.
#pragma once

#include "render/render.h"
#include "views/annotation.h"

#include <jansson.h>

void render_annotation(const struct table *table, const struct annotation *annotation,
		       const struct render_options *options, struct buffer *out);

json_t *annotation_json(const struct table *table, const struct annotation *annotation);

/** A list of { text, file, line }. */
json_t *remarks_json(const remark_row_list *remarks);
