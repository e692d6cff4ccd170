// What a search chooses among, and what it has seen so far. Nothing here knows of compilers or of
// files on disk: lab.h gives the numbers their meaning.
//
// A start is one of the sweep file's variants, and start 0 is the baseline. A tweak is one thing to
// change, such as a flag or a variable. A candidate is a start with a set of tweaks.
#pragma once

#include "base/error.h"
#include "base/memory.h"

#define MAX_TWEAKS 64
#define BASELINE 0 // This is the first start, and also the first candidate.

typedef uint64_t tweak_set;

static inline tweak_set tweak_bit(uint32_t tweak)
{
	return (tweak_set)1 << tweak;
}

#define EACH_TWEAK(tweak, set)                                                                     \
	for (uint32_t tweak = 0; tweak < MAX_TWEAKS && (set) >> tweak; tweak++)                    \
		if ((set) >> tweak & 1)

enum tweak_kind {
	TWEAK_FLAGS,
	TWEAK_COMPILER,
	TWEAK_VARIABLES,
	TWEAK_TRAINING, // The build is guided by a training run, so each candidate costs one more.
};

/** What is known of a tweak before it is tried. */
struct tweak_traits {
	enum tweak_kind kind;
	double spread;      // the size of effect to expect, as a fraction of the time
	tweak_set excludes; // These tweaks cannot be combined with it.
	bool is_foundation; // Other tweaks may show their worth only on top of this one.
	bool needs_foundation;
	bool may_change_results;
};

/** A source file that is compiled without a tweak. */
struct exception {
	uint32_t tweak;
	uint32_t file;
};

typedef ARRAY(struct exception) exception_list;

enum candidate_state {
	CANDIDATE_PLANNED,
	CANDIDATE_BUILT,
	CANDIDATE_RIGHT,
	CANDIDATE_WRONG,
	CANDIDATE_FAILED,
	CANDIDATE_UNLIKE, // It runs on other numbers of ranks or threads than the baseline.
};

struct candidate {
	uint32_t start;
	tweak_set tweaks;
	exception_list exceptions;
	enum candidate_state state;
	uint32_t twin;       // an earlier candidate with the same code and variables, or NONE
	uint32_t introduces; // the tweak that it is the first to try, or NONE
	bool is_probe;       // It is a step of a bisection.
	uint32_t runs;
};

/** One run that came to its end. */
struct reading {
	uint32_t candidate;
	uint64_t round;
	double cost; // the logarithm of its time, or its like for a metric; less is better
};

struct field {
	uint32_t starts;
	uint32_t files;                    // the number of sources
	double noise;                      // a first guess at the standard deviation of a reading
	ARRAY(struct tweak_traits) tweaks; // The most promising come first.
	ARRAY(struct candidate) candidates;
	ARRAY(struct reading) readings;
};

void field_fini(struct field *field);

/** The candidate with the start, tweaks and exceptions of @wanted, or NONE. */
uint32_t field_find(const struct field *field, const struct candidate *wanted);

/** The same, but a copy of @wanted is added if there is none. */
uint32_t field_add(struct field *field, const struct candidate *wanted);

/** The candidate whose runs stand for @index: its twin, or else itself. */
uint32_t field_original(const struct field *field, uint32_t index);

static inline enum candidate_state field_state(const struct field *field, uint32_t index)
{
	return field->candidates.items[field_original(field, index)].state;
}

/** How a search acts on the world. An error ends the search. */
struct workbench {
	/** Those of @tweaks that mean something for @start, given the others. */
	tweak_set (*applicable)(struct workbench *bench, uint32_t start, tweak_set tweaks);

	/** Whether there is time for that much, and for confirming a winner after it. */
	bool (*affords)(struct workbench *bench, uint32_t builds, uint32_t runs);

	/** Make the planned @candidates built or failed, and set their twins. */
	struct error *(*build)(struct workbench *bench, const index_list *candidates);

	/** Run each of @candidates once, in one round. Set its state, and add its reading. */
	struct error *(*run)(struct workbench *bench, const index_list *candidates);
};
