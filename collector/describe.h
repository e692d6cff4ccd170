#pragma once

/** Fill in what `process` says of the host, the rank and the run of @program. No allocation. */
void describe_process(const char *program);
