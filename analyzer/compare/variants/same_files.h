// Noticing that builds of a sweep which should differ ran the very same code.
#pragma once

#include "compare/variants/variant.h"

/**
 * Among one sweep's variants, which are those from @first on, set same_build, and set shares_file
 * where different builds ran one file outside $BUILD_DIR. Warn of the latter, and of builds that
 * came out identical but are not known to have the same run.
 */
void same_files_mark(variant_list *variants, uint32_t first);
