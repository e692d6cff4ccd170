// Fallible functions return an error, or NULL on success. Callers add context; main prints once.
#pragma once

struct error {
	char *cause;
	char *remedy; // may be NULL
};

#define ERROR_FORMAT(index) __attribute__((format(printf, index, (index) + 1), returns_nonnull))

struct error *error_new(const char *format, ...) ERROR_FORMAT(1);

/** The remedy for an errno that has the same one whatever failed, as a full disk has; or NULL. */
const char *errno_remedy(int number);

/** The text, then what errno says, with errno_remedy(). */
struct error *error_from_errno(const char *format, ...) ERROR_FORMAT(1);
void error_free(struct error *error);

/** Put context before the cause. */
struct error *error_wrap(struct error *error, const char *format, ...) ERROR_FORMAT(2);

/** Say what the user can do, unless that is said already. */
struct error *error_advise(struct error *error, const char *format, ...) ERROR_FORMAT(2);

/** Return the error of @call, if there is one. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried = (call);                                                      \
		if (tried)                                                                         \
			return tried;                                                              \
	} while (0)
