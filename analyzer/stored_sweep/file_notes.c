#include "stored_sweep/file_notes.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "stored_sweep/contents.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

// Reading this much takes about a second. A larger file is known by its size and time alone.
#define MAX_READ_SIZE (1 << 30)
#define BLOCK_SIZE (1 << 20)

static const char *const use_names[FILE_USES] = {
	[USE_READ] = "read",       [USE_PRODUCT] = "product",   [USE_REWRITTEN] = "rewritten",
	[USE_PROGRAM] = "program", [USE_VARIABLE] = "variable",
};

// Builds share their compilers and repeats their inputs, so digests are remembered by stamp.
static struct map digest_by_stamp;
static ARRAY(uint64_t) digests;

static void remember(uint64_t stamp, uint64_t digest)
{
	*map_at(&digest_by_stamp, stamp) = ARRAY_PUSH(&digests, digest);
}

void file_notes_fini(struct file_notes *notes)
{
	free(notes->items);
	interner_fini(&notes->strings);
}

static uint64_t digest_size_and_time(const struct stat *status)
{
	return digest_number(digest_number(0, file_modified_ns(status)), (uint64_t)status->st_size);
}

uint64_t file_stamp(const char *path)
{
	struct stat status;
	if (!path || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;
	uint64_t stamp = digest_number(digest_size_and_time(&status), status.st_ino);
	return digest_bytes(stamp, &status.st_ctim, sizeof status.st_ctim);
}

uint64_t file_digest(const char *path)
{
	uint64_t stamp = file_stamp(path);
	uint32_t known = map_get(&digest_by_stamp, stamp);
	struct stat status;
	if (known != NONE)
		return digests.items[known];
	if (!stamp || stat(path, &status) < 0)
		return 0;
	AUTO_CLOSE int fd = file_open_regular(path);
	if (fd < 0 || status.st_size > MAX_READ_SIZE)
		return digest_size_and_time(&status);
	AUTO_FREE char *block = xrealloc(NULL, BLOCK_SIZE, 1);
	uint64_t digest = 1;
	for (ssize_t size; (size = read(fd, block, BLOCK_SIZE)) > 0;)
		digest = digest_bytes(digest, block, (size_t)size);
	remember(stamp, digest);
	return digest;
}

struct file_note *file_notes_add(struct file_notes *notes, const char *name, enum file_use use,
				 const char *path)
{
	struct file_note note = {.name = intern(&notes->strings, name), .use = use};
	if (use != USE_PRODUCT) {
		note.stamp = file_stamp(path);
		note.digest = file_digest(path);
	}
	uint32_t index = ARRAY_PUSH(notes, note);
	return &notes->items[index];
}

bool file_note_holds(struct file_note *note, const char *path)
{
	uint64_t stamp = file_stamp(path);
	if (stamp && stamp == note->stamp)
		return true;
	if (file_digest(path) != note->digest)
		return false;
	note->stamp = stamp;
	return true;
}

bool path_is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);
	length -= length && folder[length - 1] == '/';
	return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

const char *file_note_name(const char *folder, const char *path)
{
	AUTO_FREE char *real = realpath(folder, NULL);
	if (real && path_is_within(path, real))
		folder = real;
	if (!path_is_within(path, folder))
		return path;
	path += strlen(folder);
	return path + strspn(path, "/");
}

char *file_note_path(const char *folder, const char *name)
{
	return *name == '/' ? xstrdup(name) : stored_path(folder, name);
}

/** JSON holds only UTF-8, so each byte outside ASCII, and the percent sign, is spelt %NN. */
static char *escape(const char *name)
{
	struct buffer text = {0};
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		buffer_format(&text, *c > '~' || *c == '%' ? "%%%02x" : "%c", *c);
	return buffer_take(&text);
}

static char *unescape(const char *text)
{
	struct buffer name = {0};
	while (*text) {
		bool is_spelt = text[0] == '%' && text[1] && text[2];
		char c = *text;
		if (is_spelt)
			c = (char)strtoul((char[]){text[1], text[2], '\0'}, NULL, 16);
		buffer_add_char(&name, c);
		text += is_spelt ? 3 : 1;
	}
	return buffer_take(&name);
}

void file_notes_read(const char *path, struct file_notes *notes)
{
	*notes = (struct file_notes){0};
	json_auto_t *file = file_stamp(path) ? json_load_file(path, 0, NULL) : NULL;
	json_t *files = json_object_get(file, "files"), *item;
	notes->exists = json_is_array(files);
	notes->code = intern(&notes->strings, json_string_value(json_object_get(file, "code")));
	size_t index;
	json_array_foreach(files, index, item) {
		const char *name, *use, *stamp, *digest;
		if (json_unpack(item, "[ssss]", &name, &use, &stamp, &digest) < 0) {
			notes->exists = false;
			notes->count = 0;
			return;
		}
		struct file_note note = {
			.name = intern_owned(&notes->strings, unescape(name)),
			.stamp = strtoull(stamp, NULL, 16),
			.digest = strtoull(digest, NULL, 16),
		};
		for (enum file_use each = 0; each < FILE_USES; each++)
			if (strcmp(use, use_names[each]) == 0)
				note.use = each;
		if (note.stamp && note.digest && map_get(&digest_by_stamp, note.stamp) == NONE)
			remember(note.stamp, note.digest);
		ARRAY_PUSH(notes, note);
	}
}

struct error *file_notes_write(const char *path, const struct file_notes *notes)
{
	json_t *files = json_array();
	ARRAY_EACH(note, notes) {
		AUTO_FREE char *name = escape(note->name);
		AUTO_FREE char *stamp = xformat("%" PRIx64, note->stamp);
		AUTO_FREE char *digest = xformat("%" PRIx64, note->digest);
		json_array_append_new(
			files, json_pack("[ssss]", name, use_names[note->use], stamp, digest));
	}
	json_auto_t *file = json_pack("{s:i, s:s*, s:o}", "version", STORED_SWEEP_VERSION, "code",
				      notes->code, "files", files);
	AUTO_FREE char *text = json_dumps(file, JSON_COMPACT);
	if (!text)
		return error_new("cannot make the text of %s", path);
	AUTO_BUFFER struct buffer content = {0};
	buffer_format(&content, "%s\n", text);
	return file_write(path, &content);
}
