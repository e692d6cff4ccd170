#pragma once

#include "options.h"

extern const struct command record_command, finish_command, report_command, compare_command,
	doctor_command;
