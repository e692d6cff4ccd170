// Findings on time that lies outside the program's own loops, or that no flag of theirs explains.
#pragma once

#include "findings/search.h"

void find_page_faults(struct search *search);
void find_allocator(struct search *search);
void find_dynamic_schedule(struct search *search);
void find_locks(struct search *search);
void find_atomics(struct search *search);
void find_small_regions(struct search *search);
void find_subnormals(struct search *search);
void find_reference_blas(struct search *search);
