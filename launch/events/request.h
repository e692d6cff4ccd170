#pragma once

#include "options.h"
#include "settings.h"

/** Put what -e and --flops ask for into @settings. */
struct error *events_parse(const struct arguments *arguments, struct settings *settings);
