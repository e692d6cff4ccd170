#include "code/remarks/provenance.h"

#include "base/files.h"
#include "base/text.h"
#include "names/producer.h"

#define SECOND_NS 1000000000ull

// An assembler starts when the record is written, and is given this long, and as long again for
// each MiB of the object. GNU as takes about a tenth of that.
#define ASSEMBLING_NS (2 * SECOND_NS)
#define LINKING_NS (120 * SECOND_NS)

static bool has_function(Elf *elf, const struct profile_function *function, bool *is_same_size)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
					 ? elf_getdata(section, NULL)
					 : NULL;
		GElf_Sym symbol;
		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
			    symbol.st_shndx == SHN_UNDEF ||
			    compare_optional(elf_strptr(elf, header.sh_link, symbol.st_name),
					     function->name) != 0)
				continue;
			*is_same_size = symbol.st_size == function->size;
			return true;
		}
	}
	return false;
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (elf_getshdrstrndx(elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) &&
		    compare_optional(elf_strptr(elf, names, header->sh_name), name) == 0)
			return section;
	return NULL;
}

/** Whether the object's debug strings can be read, and lack gcc's version and flags. */
static bool lacks_producer(Elf *elf, const char *producer)
{
	if (producer_has(producer, "-gsplit-dwarf"))
		return false;
	GElf_Shdr header;
	Elf_Scn *section = find_section(elf, ".debug_str", &header);
	if (section && header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0)
		return false;
	if (!section && (section = find_section(elf, ".zdebug_str", &header)) &&
	    elf_compress_gnu(section, 0, 0) < 0)
		return false;
	const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	return !data || !data->d_buf ||
	       !memmem(data->d_buf, data->d_size, producer, strlen(producer) + 1);
}

/**
 * Whether the object was written after the compiler that wrote @file had ended, as it is by a
 * compiler cache, which restores no record. Where clang assembles by itself, which its section
 * .llvm_addrsig shows, it closes the record last.
 */
static bool is_made_later(Elf *elf, const struct stat *status, const struct opt_record_file *file,
			  const char *producer)
{
	GElf_Shdr header;
	bool is_closed_first = compiler_of(producer) == COMPILER_CLANG &&
			       find_section(elf, ".llvm_addrsig", &header);
	uint64_t allowed_ns =
		is_closed_first ? 0 : ASSEMBLING_NS * (1 + ((uint64_t)status->st_size >> 20));
	return file_modified_ns(status) > file->modified_ns + allowed_ns;
}

/** x.o has the record x.c.opt-record.json.gz or x.opt.yaml, or one that the user named. */
static char *object_of(const struct opt_record_file *file, const struct profile_function *function)
{
	const char *name = base_name(file->path), *stem = name, *end = strstr(name, ".opt");
	if (!end) {
		stem = base_name(function->unit);
		end = stem + strlen(stem);
	}
	const char *dot =
		file->is_gcc || stem != name ? memrchr(stem, '.', (size_t)(end - stem)) : NULL;
	return xformat("%.*s%.*s.o", (int)(name - file->path), file->path,
		       (int)((dot ? dot : end) - stem), stem);
}

/** If an object was made together with @file, that settles the @answer. */
static void ask_object(const struct opt_record_file *file, const struct profile_function *function,
		       const char *producer, enum provenance *answer)
{
	AUTO_FREE char *path = object_of(file, function);
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 ||
	    file_modified_ns(&status) + SECOND_NS < file->modified_ns)
		return;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	bool is_same = false, defines = has_function(elf, function, &is_same);
	is_same = is_same && !is_made_later(elf, &status, file, producer) &&
		  !(file->is_gcc && lacks_producer(elf, producer));
	elf_end(elf);
	*answer = !defines  ? PROVENANCE_UNRELATED
		  : is_same ? PROVENANCE_OWN
			    : PROVENANCE_OTHER_BUILD;
}

/** gcc names the record of a file that it compiles and links at once PROGRAM-FILE. */
static enum provenance ask_program(const struct opt_record_file *file,
				   const struct mapped_file *binary, const char *dash)
{
	AUTO_FREE char *path = xstrndup(file->path, (size_t)(dash - file->path));
	const char *own = base_name(binary->path);
	bool is_namesake = strcmp(base_name(path), strcmp(own, "a.out") == 0 ? "a" : own) == 0;
	if (path_exists(path) && binary->build_id[0])
		return binary_is_recorded(path, binary) ? PROVENANCE_OWN : PROVENANCE_OTHER_BUILD;
	return is_namesake                                                 ? PROVENANCE_NAMED
	       : binary_built_ns(binary) <= file->modified_ns + LINKING_NS ? PROVENANCE_RENAMED
									   : PROVENANCE_OTHER_BUILD;
}

static enum provenance ask_name(const struct opt_record_file *file,
				const struct mapped_file *binary,
				const struct profile_function *function, const char *producer)
{
	const char *name = base_name(file->path), *unit = base_name(function->unit);
	const char *linked = strstr(name, file->is_gcc ? ".ltrans" : ".opt.");
	// The linker's record is PROGRAM.opt.ld.yaml, and from clang 22 on PROGRAM-opt.ld.yaml.
	if (!file->is_gcc && strstr(name, "-opt.ld."))
		linked = strstr(name, "-opt.ld.");
	if (file->is_gcc && starts_with(producer_flag(producer, "-flto -fno-lto"), "-flto"))
		return linked ? ask_program(file, binary, linked) : PROVENANCE_UNRELATED;
	if (linked && !file->is_gcc && ask_program(file, binary, linked) == PROVENANCE_OWN)
		return PROVENANCE_OWN;
	const char *dot = strrchr(unit, '.');
	AUTO_FREE char *stem = xformat("-%.*s.", (int)(dot ? dot - unit : (int)strlen(unit)), unit);
	if (starts_with(name, stem + 1))
		return PROVENANCE_NAMED;
	const char *dash = strstr(name, stem);
	if (file->is_gcc)
		return dash ? ask_program(file, binary, dash) : PROVENANCE_UNRELATED;
	return dash || (linked && ask_program(file, binary, linked) == PROVENANCE_NAMED)
		       ? PROVENANCE_NAMED
		       : PROVENANCE_UNRELATED;
}

enum provenance provenance_of(const struct opt_record_file *file,
			      const struct resolver_module *module,
			      const struct profile_function *function, const char *producer,
			      bool is_among_few)
{
	// A few records are all looked into. Among many, only a fitting name is worth that.
	enum provenance answer = ask_name(file, &module->recorded, function, producer);
	if (answer == PROVENANCE_UNRELATED && is_among_few && !file->is_gcc &&
	    file->modified_ns <= binary_built_ns(&module->recorded))
		answer = PROVENANCE_ANY_NAME;
	if (answer != PROVENANCE_OWN && (answer != PROVENANCE_UNRELATED || is_among_few))
		ask_object(file, function, producer, &answer);
	return answer != PROVENANCE_UNRELATED &&
			       file->modified_ns > binary_built_ns(&module->recorded)
		       ? PROVENANCE_NEWER
		       : answer;
}
