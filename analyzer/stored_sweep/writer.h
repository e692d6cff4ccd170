// Writing the JSON files of a sweep's folder. Each is replaced whole, or left as it was. The folder
// must exist, and every string must be valid UTF-8.
#pragma once

#include "base/error.h"
#include "stored_sweep/contents.h"

struct error *stored_sweep_write(const char *root, const struct stored_sweep *sweep);
struct error *stored_variant_write(const char *folder, const struct stored_variant *variant);
struct error *stored_repeat_write(const char *folder, const struct stored_repeat *repeat);
struct error *stored_build_write(const char *root, const char *name,
				 const struct stored_build *build);
struct error *stored_spending_write(const char *root, const struct stored_spending *spending);

// The absence of the file is no error to these.
struct error *stored_variant_remove(const char *folder);
struct error *stored_build_remove(const char *root, const char *name);
