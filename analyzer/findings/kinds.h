// The table of the kinds of findings.
#pragma once

#include "findings/finding.h"

extern const struct finding_kind finding_kinds[];
extern const size_t finding_kind_count;
