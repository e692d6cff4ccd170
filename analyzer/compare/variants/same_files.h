// Noticing that builds of a sweep which should differ ran the very same code.
#pragma once

#include "compare/variants/variant.h"

/**
 * Among one sweep's variants, which are those from @first on, set shares_file where different
 * builds ran one file outside $BUILD_DIR, and warn of that and of builds that came out identical.
 */
void same_files_mark(variant_list *variants, uint32_t first);
