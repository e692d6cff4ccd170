#pragma once

#include "code/hot_nest.h"
#include "code/remarks/remarks.h"

/** Write those of @remarks that are about @hot's loops. A remark that fits none, or two, is
 * dropped. */
void remarks_attach(const struct hot_nest *hot, struct sources *sources,
		    const remark_list *remarks);
