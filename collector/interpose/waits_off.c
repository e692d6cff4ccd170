#include "interpose/waits.h"

void wait_begin(struct wait *wait, enum blocking_call call)
{
}

void wait_end(const struct wait *wait, enum blocking_call call)
{
}
