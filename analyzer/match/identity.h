// Joining the entities that are one source function.
#pragma once

#include "match/entities.h"

void identity_join_by_source(struct entities *entities);
void identity_join_by_symbol(struct entities *entities);

/** Whether @entity is named by what it is in the source, not only by a compiler's whim. */
bool entity_is_named(const struct entity *entity);
