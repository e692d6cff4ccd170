#include "compiler/notes.h"

#include "base/files.h"
#include "base/text.h"
#include "compiler/project_copy.h"
#include "stored_sweep/file_notes.h"

#include <fcntl.h>
#include <unistd.h>

// Each note is a digit for the language, and five fields that end with a NUL.
#define NOTES_FILE "/.compilations"
#define FIELDS 5
#define MAX_NOTES_SIZE (256 << 20)

struct error *compiler_notes_read(const char *build_dir, struct compiler_notes *notes)
{
	AUTO_FREE char *path = xformat("%s" NOTES_FILE, build_dir);
	AUTO_BUFFER struct buffer text = {0};
	if (path_exists(path))
		TRY(file_read(path, MAX_NOTES_SIZE, &text));
	for (size_t at = 0; at < text.length;) {
		unsigned language = (unsigned)(text.bytes[at++] - '0');
		const char *fields[FIELDS];
		for (int i = 0; i < FIELDS; i++) {
			if (at >= text.length || language >= LANGUAGES)
				return error_new("%s is damaged", path);
			fields[i] = text.bytes + at;
			at += strlen(fields[i]) + 1;
		}
		struct compilation note = {.file = xstrdup(fields[0]),
					   .path = xstrdup(fields[1]),
					   .compiler = xstrdup(fields[2]),
					   .flags = xstrdup(fields[3]),
					   .refused = xstrdup(fields[4]),
					   .language = (enum language)language};
		if (*note.file)
			ARRAY_PUSH(&notes->sources, note);
		else
			ARRAY_PUSH(&notes->links, note);
	}
	return NULL;
}

static void compilation_fini(struct compilation *note)
{
	free(note->file);
	free(note->path);
	free(note->compiler);
	free(note->flags);
	free(note->refused);
}

void compiler_notes_fini(struct compiler_notes *notes)
{
	ARRAY_EACH(note, &notes->sources)
		compilation_fini(note);
	ARRAY_EACH(note, &notes->links)
		compilation_fini(note);
	free(notes->sources.items);
	free(notes->links.items);
}

struct error *compiler_notes_add(const char *build_dir, const struct compilation *note)
{
	const char *fields[FIELDS] = {note->file, note->path, note->compiler, note->flags,
				      note->refused};
	AUTO_BUFFER struct buffer text = {0};
	buffer_add_char(&text, (char)('0' + note->language));
	for (int i = 0; i < FIELDS; i++)
		buffer_add_bytes(&text, fields[i], strlen(fields[i]) + 1);
	AUTO_FREE char *path = xformat("%s" NOTES_FILE, build_dir);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0 || write(fd, text.bytes, text.length) != (ssize_t)text.length)
		return error_from_errno("cannot write %s", path);
	return NULL;
}

char *compiler_notes_name(const char *build_dir, const char *project, const char *path)
{
	const char *original = project_copy_original(build_dir, path);
	if (!original && path_is_within(path, build_dir))
		return xformat("$BUILD_DIR%s", path + strlen(build_dir));
	return xstrdup(file_note_name(project, original ? original : path));
}
