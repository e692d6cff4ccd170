// Writing the plan that the processes of a counting run read. include/count_format.h has its
// layout.
#pragma once

#include "count/recorded_job.h"

struct error *plan_file_write(const struct counting *counting, const struct recorded_job *job,
			      bool wants_roofs, const char *path);
