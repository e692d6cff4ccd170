// What the collector is told, as one word that survives any launcher or remote shell:
//
//	RATE,PATH_RATE,ENGINE,RECORDING,INSTANCE,OUTER_RANK,RUN
//
// Numbers are hexadecimal, and RUN has every byte that a shell might read as %XX. Nothing here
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
#define SETTINGS_MAX_TEXT (3 * SETTINGS_MAX_RUN + 128)

enum engine {
	ENGINE_AUTO,
	ENGINE_PERF,
	ENGINE_TIMER,
};

struct settings {
	uint32_t rate_hz;
	uint32_t path_rate_hz;
	enum engine engine;
	uint64_t recording;         // drawn by `record`; 0 under a bare crossprof-exec
	uint64_t instance;          // drawn by each bare crossprof-exec; 0 under `record`
	uint64_t outer_rank;        // rank_digest() where `record` itself runs, which is no rank
	char run[SETTINGS_MAX_RUN]; // absolute
};

static inline void settings_format(const struct settings *settings, char text[SETTINGS_MAX_TEXT])
{
	text += sprintf(text, "%x,%x,%x,%llx,%llx,%llx,", settings->rate_hz, settings->path_rate_hz,
			(unsigned)settings->engine, (unsigned long long)settings->recording,
			(unsigned long long)settings->instance,
			(unsigned long long)settings->outer_rank);
	for (const char *c = settings->run; *c; c++) {
		bool plain = (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') ||
			     (*c >= '-' && *c <= '9') || *c == '_';
		text += sprintf(text, plain ? "%c" : "%%%02x", (unsigned char)*c);
	}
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

static inline bool settings_parse(const char *text, struct settings *settings)
{
	uint64_t fields[6];
	for (size_t i = 0; i < 6; i++) {
		fields[i] = hex_read(&text);
		if (*text++ != ',')
			return false;
	}
	if (fields[0] == 0 || fields[0] > SETTINGS_MAX_RATE_HZ ||
	    fields[1] > SETTINGS_MAX_RATE_HZ || fields[2] > ENGINE_TIMER || *text != '/')
		return false;
	settings->rate_hz = (uint32_t)fields[0];
	settings->path_rate_hz = (uint32_t)fields[1];
	settings->engine = (enum engine)fields[2];
	settings->recording = fields[3];
	settings->instance = fields[4];
	settings->outer_rank = fields[5];

	size_t length = 0;
	for (; *text; text++) {
		char c = *text;
		if (c == '%') {
			if (hex_digit(text[1]) < 0 || hex_digit(text[2]) < 0)
				return false;
			c = (char)(hex_digit(text[1]) * 16 + hex_digit(text[2]));
			text += 2;
		}
		if (length + 1 == sizeof settings->run)
			return false;
		settings->run[length++] = c;
	}
	settings->run[length] = '\0';
	return true;
}
