#include "symbols/binary.h"

#include "base/files.h"
#include "symbols/debuginfod.h"

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/** A file cut short still has its build id, but its symbols are gone. */
static bool is_whole(Elf *elf, uint64_t file_size)
{
	GElf_Ehdr header;
	return gelf_getehdr(elf, &header) && header.e_shoff <= file_size &&
	       (uint64_t)header.e_shnum * header.e_shentsize <= file_size - header.e_shoff;
}

static bool is_recorded_file(int fd, const struct mapped_file *recorded)
{
	struct stat status;
	if (fstat(fd, &status) < 0)
		return false;
	if (!*recorded->build_id) {
		uint64_t modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000u +
				       (uint64_t)status.st_mtim.tv_nsec;
		// A copy on another file system may have lost the fraction of a second.
		bool same_time = modified_ns == recorded->modified_ns ||
				 modified_ns == recorded->modified_ns / 1000000000u * 1000000000u;
		return same_time && (uint64_t)status.st_size == recorded->file_size;
	}

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const void *id = NULL;
	ssize_t size = elf && is_whole(elf, (uint64_t)status.st_size)
			       ? dwelf_elf_gnu_build_id(elf, &id)
			       : 0;
	// The collector keeps only the start of an id that is longer than the usual 20 bytes.
	size_t recorded_size = strlen(recorded->build_id) / 2;
	AUTO_BUFFER struct buffer hex = {0};
	for (ssize_t i = 0; i < size && (i < 20 || (size_t)i < recorded_size); i++)
		buffer_format(&hex, "%02x", ((const uint8_t *)id)[i]);
	elf_end(elf);
	return strcmp(buffer_text(&hex), recorded->build_id) == 0;
}

/** A descriptor for a copy of this process's vDSO, which matches the run's on the same kernel. */
static int open_own_vdso(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = image ? memfd_create("vdso", MFD_CLOEXEC) : -1;
	if (fd >= 0 &&
	    write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool open_candidate(struct binary *binary, const struct mapped_file *recorded, int fd)
{
	static char *debug_path;
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = debuginfod_find,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = &debug_path,
	};
	if (!debug_path && getenv(DEBUG_PATH_VARIABLE))
		debug_path =
			xformat(":.debug:%s:" SYSTEM_DEBUG_FOLDER, getenv(DEBUG_PATH_VARIABLE));

	*binary = (struct binary){0};
	if (fd >= 0 && is_recorded_file(fd, recorded) && (binary->session = dwfl_begin(&callbacks)))
		// Report the original path even for a copy, since debug links are relative to it.
		binary->module = dwfl_report_elf(binary->session, "", recorded->path, fd, 0, true);
	if (!binary->module) {
		close_descriptor(&fd);
		binary_fini(binary);
		return false;
	}
	dwfl_report_end(binary->session, NULL, NULL);
	GElf_Ehdr header;
	binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	if (!binary->elf || !gelf_getehdr(binary->elf, &header)) {
		binary_fini(binary);
		return false;
	}
	binary->machine = header.e_machine;
	return true;
}

bool binary_init(struct binary *binary, const struct mapped_file *recorded)
{
	return (recorded->kind == MODULE_VDSO &&
		open_candidate(binary, recorded, open_own_vdso())) ||
	       (recorded->kept_path &&
		open_candidate(binary, recorded, file_open_regular(recorded->kept_path))) ||
	       open_candidate(binary, recorded, file_open_regular(recorded->path));
}

void binary_fini(struct binary *binary)
{
	dwfl_end(binary->session);
	*binary = (struct binary){0};
}

bool binary_next_section(const struct binary *binary, struct section *section)
{
	size_t names;
	if (elf_getshdrstrndx(binary->elf, &names) < 0)
		return false;
	while ((section->handle = elf_nextscn(binary->elf, section->handle))) {
		if (!gelf_getshdr(section->handle, &section->header) ||
		    !(section->name = elf_strptr(binary->elf, names, section->header.sh_name)))
			continue;
		section->data = elf_getdata(section->handle, NULL);
		if (section->data && !section->data->d_buf)
			section->data = NULL;
		return true;
	}
	return false;
}

static bool next_segment(const struct binary *binary, size_t *index, uint32_t type,
			 GElf_Phdr *segment)
{
	size_t count = 0;
	elf_getphdrnum(binary->elf, &count);
	while (*index < count)
		if (gelf_getphdr(binary->elf, (int)(*index)++, segment) && segment->p_type == type)
			return true;
	return false;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, uint64_t size)
{
	size_t file_size = 0;
	const uint8_t *image = (const uint8_t *)elf_rawfile(binary->elf, &file_size);
	GElf_Phdr segment;
	for (size_t i = 0; image && next_segment(binary, &i, PT_LOAD, &segment);) {
		uint64_t into = address - segment.p_vaddr;
		if (into < segment.p_filesz && size <= segment.p_filesz - into &&
		    segment.p_offset <= file_size &&
		    segment.p_filesz <= file_size - segment.p_offset)
			return image + segment.p_offset + into;
	}
	return NULL;
}

char *binary_comment(const struct binary *binary)
{
	struct buffer lines = {0};
	for (struct section section = {0}; binary_next_section(binary, &section);) {
		if (!section.data || strcmp(section.name, ".comment") != 0)
			continue;
		const char *text = section.data->d_buf;
		for (size_t at = 0, length; at < section.data->d_size; at += length + 1) {
			if (!(length = strnlen(text + at, section.data->d_size - at)))
				continue;
			buffer_separate(&lines, "\n");
			buffer_add_bytes(&lines, text + at, length);
		}
	}
	return buffer_take(&lines);
}

void *range_before(const void *items, size_t count, size_t item_size, uint64_t address)
{
	size_t low = 0;
	while (low < count) {
		size_t middle = low + (count - low) / 2;
		if (((const struct range *)((const char *)items + middle * item_size))->start <=
		    address)
			low = middle + 1;
		else
			count = middle;
	}
	return low ? (char *)items + (low - 1) * item_size : NULL;
}

int range_compare(const void *a, const void *b)
{
	const struct range *left = a, *right = b;
	return left->start != right->start ? ORDER(left->start, right->start)
					   : ORDER(left->end, right->end);
}

static bool read_words(const struct binary *binary, uint64_t address, int32_t *words, size_t count)
{
	const uint8_t *bytes = binary_bytes(binary, address, count * sizeof *words);
	if (bytes)
		memcpy(words, bytes, count * sizeof *words);
	return bytes;
}

void binary_unwind_ranges(const struct binary *binary, range_list *ranges)
{
	// .eh_frame_hdr as linkers write it: version 1, 32-bit fields, and a table of {start, FDE}.
	const int32_t usual_layout = 0x3b031b01;
	GElf_Phdr segment;
	int32_t header[3];
	if (!next_segment(binary, &(size_t){0}, PT_GNU_EH_FRAME, &segment) ||
	    !read_words(binary, segment.p_vaddr, header, 3) || header[0] != usual_layout)
		return;

	uint64_t base = segment.p_vaddr;
	int32_t entry[2];
	for (uint64_t i = 0; i < (uint32_t)header[2] &&
			     read_words(binary, base + sizeof header + i * sizeof entry, entry, 2);
	     i++) {
		// An FDE is {length, CIE, start, size}. If its start matches the table's, it uses
		// the 32-bit encoding that is assumed here.
		uint64_t start = base + (uint64_t)entry[0];
		uint64_t fde_address = base + (uint64_t)entry[1];
		int32_t fde[4];
		if (read_words(binary, fde_address, fde, 4) && fde[3] > 0 &&
		    (fde_address + 8 + (uint64_t)fde[2] == start || (uint32_t)fde[2] == start))
			ARRAY_PUSH(ranges, (struct range){start, start + (uint64_t)fde[3]});
	}
	ARRAY_SORT(ranges, range_compare);
}

void binary_code_ranges(const struct binary *binary, range_list *ranges)
{
	GElf_Phdr segment;
	for (size_t index = 0; next_segment(binary, &index, PT_LOAD, &segment);)
		if (segment.p_flags & PF_X)
			ARRAY_PUSH(ranges, (struct range){segment.p_vaddr,
							  segment.p_vaddr + segment.p_filesz});
}

bool binary_is_elf(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	char magic[SELFMAG];
	return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG &&
	       memcmp(magic, ELFMAG, SELFMAG) == 0;
}

bool binary_is_recorded(const char *path, const struct mapped_file *recorded)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	return fd >= 0 && is_recorded_file(fd, recorded);
}

int binary_native_machine(void)
{
	extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
	return own_header.e_machine;
}

bool binary_imports(const struct binary *binary, const char *name)
{
	for (struct section section = {0}; binary_next_section(binary, &section);) {
		GElf_Sym symbol;
		for (int i = 0;
		     section.header.sh_type == SHT_DYNSYM && gelf_getsym(section.data, i, &symbol);
		     i++) {
			const char *own =
				elf_strptr(binary->elf, section.header.sh_link, symbol.st_name);
			if (symbol.st_shndx == SHN_UNDEF && own && strcmp(own, name) == 0)
				return true;
		}
	}
	return false;
}

bool binary_relocates_code(const struct binary *binary)
{
	for (struct section section = {0}; binary_next_section(binary, &section);) {
		GElf_Dyn entry;
		for (int i = 0;
		     section.header.sh_type == SHT_DYNAMIC && gelf_getdyn(section.data, i, &entry);
		     i++)
			if (entry.d_tag == DT_TEXTREL ||
			    (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
				return true;
	}
	return false;
}

uint64_t binary_built_ns(const struct mapped_file *recorded)
{
	const char *paths[] = {recorded->kept_path, recorded->path};
	uint64_t earliest_ns = 0;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		struct stat status;
		if (paths[i] && stat(paths[i], &status) == 0 &&
		    (!earliest_ns || file_modified_ns(&status) < earliest_ns))
			earliest_ns = file_modified_ns(&status);
	}
	return earliest_ns;
}
