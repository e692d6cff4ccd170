// What the collector is told, as one word that survives any launcher or remote shell:
//
//	NUMBER,...,INHERITED,RANKS,EVENTS,RUN
//
// Numbers are hexadecimal, and texts have every byte that a shell might read as %XX. Nothing here
// allocates, so the collector can parse it before the program's allocator is ready.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SETTINGS_VARIABLE "CROSSPROF_SETTINGS"
#define SETTINGS_MAX_RATE_HZ 10000
#define SETTINGS_MAX_RUN (PATH_MAX - 512) // leaves room for the names of raw files
#define SETTINGS_MAX_RANKS 4096
#define SETTINGS_MAX_EVENTS 8192
#define SETTINGS_MAX_TEXT (3 * (SETTINGS_MAX_RUN + SETTINGS_MAX_RANKS + SETTINGS_MAX_EVENTS) + 512)

enum engine {
	ENGINE_AUTO,
	ENGINE_PERF,
	ENGINE_TIMER,
};

struct settings {
	uint32_t rate_hz;
	uint32_t path_rate_hz;
	// A rate falls once a thread has been measured for this much CPU time, or never if it is 0.
	uint32_t rate_falls_ms;
	uint32_t path_rate_falls_ms;
	enum engine engine;
	uint64_t recording;  // a random id from `record`; 0 under a bare crossprof-exec
	uint64_t instance;   // a random id from each bare crossprof-exec; 0 under `record`
	uint64_t outer_rank; // rank_digest() of `record` itself, which marks no rank
	uint64_t home;       // place_digest() where `record` runs, and will finish the run
	uint64_t delay_ms;
	uint64_t duration_ms; // 0 for no limit
	bool paused;          // Measuring waits for MPI_Pcontrol(1).
	bool flops;           // Each host counts operations by its processor's recipe.
	bool counts;          // The job runs under `count`, and `run` is the folder of its plan.
	bool waits;           // Blocking calls are timed.
	bool messages;        // MPI's calls and bytes are counted.
	bool takes_turns;     // Times come from the clock of turn_clock.h.
	// A process writes these into its environment, so that its children measure when it does.
	struct inherited_window {
		uint64_t owner; // a digest of its rank and host; 0 until it is written
		uint64_t start_ns;
		uint64_t paused;
	} inherited;
	char events[SETTINGS_MAX_EVENTS]; // see events.h
	char ranks[SETTINGS_MAX_RANKS];   // see rank_list.h
	char run[SETTINGS_MAX_RUN];       // absolute
};

#define SETTINGS_NUMBERS 17
#define INHERITED_DIGITS 48

static inline char *settings_put_text(char *out, const char *text)
{
	for (const char *c = text; *c; c++) {
		bool plain = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') ||
			     (*c >= '-' && *c <= '9') || *c == '_';
		out += sprintf(out, plain ? "%c" : "%%%02x", (unsigned char)*c);
	}
	return out;
}

static inline void settings_format(const struct settings *settings, char text[SETTINGS_MAX_TEXT])
{
	const uint64_t numbers[SETTINGS_NUMBERS] = {
		settings->rate_hz,       settings->path_rate_hz,
		settings->engine,        settings->recording,
		settings->instance,      settings->outer_rank,
		settings->home,          settings->delay_ms,
		settings->duration_ms,   settings->paused,
		settings->flops,         settings->counts,
		settings->waits,         settings->takes_turns,
		settings->rate_falls_ms, settings->path_rate_falls_ms,
		settings->messages,
	};
	for (size_t i = 0; i < SETTINGS_NUMBERS; i++)
		text += sprintf(text, "%llx,", (unsigned long long)numbers[i]);
	text += sprintf(text, "%0*d,", INHERITED_DIGITS, 0);
	text = settings_put_text(text, settings->ranks);
	*text++ = ',';
	text = settings_put_text(text, settings->events);
	*text++ = ',';
	*settings_put_text(text, settings->run) = '\0';
}

static inline int hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/** Read lower-case hexadecimal digits, and leave *@text after them. */
static inline uint64_t hex_read(const char **text)
{
	uint64_t value = 0;
	for (; hex_digit(**text) >= 0; ++*text)
		value = value << 4 | (uint64_t)hex_digit(**text);
	return value;
}

/** Read a text, which must be followed by @end, and leave *@from after that. */
static inline bool settings_read_text(const char **from, char end, char *text, size_t size)
{
	size_t length = 0;
	const char *at = *from;
	for (; *at != end; at++) {
		char c = *at;
		if (c == '%') {
			if (hex_digit(at[1]) < 0 || hex_digit(at[2]) < 0)
				return false;
			c = (char)(hex_digit(at[1]) * 16 + hex_digit(at[2]));
			at += 2;
		}
		if (!c || length + 1 == size)
			return false;
		text[length++] = c;
	}
	text[length] = '\0';
	*from = at + 1;
	return true;
}

/** Overwrite the INHERITED field of @text, in place. The text must have passed settings_parse(). */
static inline void settings_write_inherited(char *text, const struct inherited_window *inherited)
{
	for (size_t commas = 0; commas < SETTINGS_NUMBERS; text++)
		commas += *text == ',';
	const uint64_t words[] = {inherited->owner, inherited->start_ns, inherited->paused};
	for (int digit = 0; digit < INHERITED_DIGITS; digit++)
		text[digit] = "0123456789abcdef"[words[digit / 16] >> (60 - digit % 16 * 4) & 0xf];
}

static inline bool settings_parse(const char *text, struct settings *settings)
{
	uint64_t fields[SETTINGS_NUMBERS];
	for (size_t i = 0; i < SETTINGS_NUMBERS; i++) {
		fields[i] = hex_read(&text);
		if (*text++ != ',')
			return false;
	}
	if (fields[0] == 0 || fields[0] > SETTINGS_MAX_RATE_HZ ||
	    fields[1] > SETTINGS_MAX_RATE_HZ || fields[2] > ENGINE_TIMER)
		return false;
	settings->rate_hz = (uint32_t)fields[0];
	settings->path_rate_hz = (uint32_t)fields[1];
	settings->engine = (enum engine)fields[2];
	settings->recording = fields[3];
	settings->instance = fields[4];
	settings->outer_rank = fields[5];
	settings->home = fields[6];
	settings->delay_ms = fields[7];
	settings->duration_ms = fields[8];
	settings->paused = fields[9];
	settings->flops = fields[10];
	settings->counts = fields[11];
	settings->waits = fields[12];
	settings->takes_turns = fields[13];
	settings->rate_falls_ms = (uint32_t)fields[14];
	settings->path_rate_falls_ms = (uint32_t)fields[15];
	settings->messages = fields[16];
	uint64_t words[3] = {0};
	for (int digit = 0; digit < INHERITED_DIGITS; digit++) {
		if (hex_digit(*text) < 0)
			return false;
		words[digit / 16] = words[digit / 16] << 4 | (uint64_t)hex_digit(*text++);
	}
	settings->inherited = (struct inherited_window){words[0], words[1], words[2]};
	if (*text++ != ',')
		return false;
	return settings_read_text(&text, ',', settings->ranks, sizeof settings->ranks) &&
	       settings_read_text(&text, ',', settings->events, sizeof settings->events) &&
	       settings_read_text(&text, '\0', settings->run, sizeof settings->run) &&
	       settings->run[0] == '/';
}
