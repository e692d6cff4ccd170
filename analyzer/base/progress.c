#include "base/progress.h"

void (*progress_hook)(const char *stage, uint64_t done, uint64_t total);
