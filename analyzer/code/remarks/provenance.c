#include "code/remarks/provenance.h"

#include "base/files.h"
#include "base/text.h"
#include "names/producer.h"

#define SECOND_NS 1000000000ull
#define ASSEMBLING_NS (60 * SECOND_NS) // an object follows its record within this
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

/** If an object was made together with @file, that settles the @answer. */
static void ask_object(const struct opt_record_file *file, const struct profile_function *function,
		       const char *producer, enum provenance *answer)
{
	// x.o has the record x.c.opt-record.json.gz or x.opt.yaml.
	const char *name = base_name(file->path), *end = strstr(name, ".opt");
	const char *dot = file->is_gcc ? memrchr(name, '.', (size_t)(end - name)) : NULL;
	AUTO_FREE char *path = xformat("%.*s.o", (int)((dot ? dot : end) - file->path), file->path);
	AUTO_CLOSE int fd = file_open_regular(path);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0 ||
	    file_modified_ns(&status) + SECOND_NS < file->modified_ns)
		return;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	bool is_same = false, defines = has_function(elf, function, &is_same);
	// With -gz or -gsplit-dwarf, the object does not show its producer.
	bool hides_producer = producer_has(producer, "-gz -gsplit-dwarf");
	is_same = is_same && file_modified_ns(&status) <= file->modified_ns + ASSEMBLING_NS &&
		  (!file->is_gcc || hides_producer ||
		   (bytes && memmem(bytes, size, producer, strlen(producer) + 1)));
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
	if (answer != PROVENANCE_OWN && (answer != PROVENANCE_UNRELATED || is_among_few))
		ask_object(file, function, producer, &answer);
	return answer != PROVENANCE_UNRELATED &&
			       file->modified_ns > binary_built_ns(&module->recorded)
		       ? PROVENANCE_NEWER
		       : answer;
}
