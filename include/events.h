// The events that a user asks to have counted. The launcher does not know the hosts' processors, so
// the settings carry an event's code for every processor that has it, and each host picks its own.
//
// The settings have a line for each event: NAME WEIGHT FLAGS PERIOD, then KEY TYPE CONFIG CONFIG1
// for each code. Numbers are hexadecimal. Nothing here allocates.
#pragma once

#include "cpus.h"
#include "kernel_support.h"
#include "raw_format.h"
#include "settings.h"

#include <string.h>

#define EVENTS_MAX_ASKED 8 // The limit holds for -e and for a recipe, separately.
#define EVENT_MAX_NAME 128

struct event {
	char name[EVENT_MAX_NAME];
	uint64_t weight; // operations for each count, times RAW_WEIGHT_UNIT; 0 outside a recipe
	uint32_t flags;  // raw_event_flags
	bool has_code;   // for this processor
	uint32_t type;
	uint64_t config[2];
	uint64_t period;
};

struct events {
	uint32_t count;
	struct event items[RAW_MAX_EVENTS];
	const char *no_recipe; // why --flops has none here, or NULL
};

struct event_host {
	uint32_t signature;
	uint32_t sve_bytes; // 0 without SVE
	const char *kernel_release;
};

static inline uint64_t events_next_number(const char **text)
{
	*text += **text == ' ';
	return hex_read(text);
}

/**
 * Read one event's line of the settings, and pick its code for the processor with @signature. A
 * code for that very signature is preferred to one for its model, and that to one for any
 * processor.
 */
static inline void event_read(const char **text, uint32_t signature, struct event *event)
{
	size_t length = 0;
	for (; **text && **text != ' '; ++*text)
		if (length + 1 < sizeof event->name)
			event->name[length++] = **text;
	event->name[length] = '\0';
	event->weight = events_next_number(text);
	event->flags = (uint32_t)events_next_number(text);
	event->period = events_next_number(text);
	event->has_code = false;

	const struct cpu_model *model = cpu_model_of(signature);
	for (uint64_t best = 0; **text == ' ';) {
		uint64_t code[4];
		for (int i = 0; i < 4; i++)
			code[i] = events_next_number(text);
		const struct cpu_model *meant =
			code[0] - 1 < CPU_MODELS ? &cpu_models[code[0] - 1] : NULL;
		bool same_pmu = meant && model && meant->pmu && model->pmu &&
				strcmp(meant->pmu, model->pmu) == 0;
		if (code[0] < best ||
		    !(code[0] == EVENT_KEY_ANY || code[0] == signature || same_pmu))
			continue;
		best = code[0];
		event->has_code = true;
		event->type = (uint32_t)code[1];
		event->config[0] = code[2];
		event->config[1] = code[3];
	}
	*text += **text != '\0';
}

static inline void events_add_recipe(struct events *events, const struct event_host *host)
{
	const struct cpu_model *model = cpu_model_of(host->signature);
	const struct recipe *recipe = model ? model->recipe : NULL;
	if (!recipe ||
	    (recipe->pairs_counters && !kernel_samples_paired_counters(host->kernel_release))) {
		events->no_recipe = recipe ? RAW_NO_RECIPE_KERNEL : RAW_NO_RECIPE_CPU;
		return;
	}
	for (const struct recipe_term *term = recipe->terms;
	     term < recipe->terms + RECIPE_MAX_TERMS && term->code; term++) {
		uint64_t weight = term->weight ? term->weight : host->sve_bytes / 16;
		if (!weight || events->count == RAW_MAX_EVENTS)
			continue;
		struct event *event = &events->items[events->count++];
		*event = (struct event){.name = "r",
					.weight = weight * RAW_WEIGHT_UNIT,
					.has_code = true,
					.type = PERF_TYPE_RAW,
					.config = {term->code, 0},
					.period = term->period};
		for (int digit = 0; digit < 4; digit++)
			event->name[1 + digit] =
				"0123456789abcdef"[term->code >> (12 - 4 * digit) & 0xf];
	}
}

static inline void events_plan(const struct settings *settings, const struct event_host *host,
			       struct events *events)
{
	events->count = 0;
	events->no_recipe = NULL;
	for (const char *text = settings->events; *text && events->count < RAW_MAX_EVENTS;)
		event_read(&text, host->signature, &events->items[events->count++]);
	if (settings->flops)
		events_add_recipe(events, host);
}

/** Returns attributes that make @event note the instruction address at each of its overflows. */
static inline struct perf_event_attr event_attributes(const struct event *event, bool with_kernel)
{
	struct perf_event_attr attributes = task_clock_event(event->period, with_kernel);
	attributes.type = event->type;
	attributes.config = event->config[0];
	attributes.config1 = event->config[1];
	attributes.exclude_user = (event->flags & RAW_EVENT_KERNEL_ONLY) != 0;
	if (event->flags & (RAW_EVENT_KERNEL_ONLY | RAW_EVENT_USER_ONLY))
		attributes.exclude_kernel = !attributes.exclude_user;
	return attributes;
}
