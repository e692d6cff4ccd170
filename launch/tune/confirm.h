// The end of a search. The best of many candidates always looks good, so its gain is measured
// afresh: an ordinary sweep of the baseline and that finalist, whose runs took no part in choosing
// it.
#pragma once

#include "tune/lab.h"

struct confirmation {
	uint32_t finalist; // BASELINE if no candidate seemed faster
	const char *name;  // of the finalist's variant
	bool is_faster;
	bool is_cut_short;
	string_list notes; // sentences for the user
};

/** Check the race's winner on the other workloads, and then run the fresh rounds. */
struct error *confirm(struct lab *lab, struct confirmation *confirmation);

/** Open the sweep of the baseline and the finalist, whether or not they have run. */
struct error *confirmation_open(struct lab *lab, const struct confirmation *confirmation,
				struct trial *trial);

/** Judge the fresh rounds in the folder as `compare` does. */
struct error *confirmation_judge(const struct lab *lab, struct confirmation *confirmation);
