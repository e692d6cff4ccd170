// What a finding's remedy gave, if some variant has tried it.
#pragma once

#include "findings/search.h"

/**
 * Look for a variant that differs from one of @topic's by just the flags and variables of its
 * remedy. If that gained, the finding is given the change, and says so. False if it was in vain.
 */
bool tried_judge(const struct search *search, struct topic *topic);
