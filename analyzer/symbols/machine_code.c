#include "symbols/machine_code.h"

#include "base/digest.h"
#include "base/files.h"

#include <gelf.h>

static uint64_t add_contents(uint64_t digest, const Elf_Data *data, const char *left_out)
{
	const char *at = data->d_buf, *end = at + data->d_size;
	size_t length = left_out ? strlen(left_out) : 0;
	for (const char *found;
	     length && (found = memmem(at, (size_t)(end - at), left_out, length));
	     at = found + length)
		digest = digest_bytes(digest, at, (size_t)(found - at));
	return digest_bytes(digest, at, (size_t)(end - at));
}

static uint64_t add_symbols(uint64_t digest, Elf *elf, const GElf_Shdr *header, Elf_Data *data)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		digest = digest_text(digest, elf_strptr(elf, header->sh_link, symbol.st_name));
		digest = digest_number(digest_number(digest, symbol.st_value), symbol.st_info);
	}
	return digest;
}

static uint64_t add_dynamic(uint64_t digest, Elf *elf, const GElf_Shdr *header, Elf_Data *data)
{
	GElf_Dyn entry;
	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag == DT_NEEDED)
			digest = digest_text(digest,
					     elf_strptr(elf, header->sh_link, entry.d_un.d_val));
		else if (entry.d_tag == DT_FLAGS || entry.d_tag == DT_FLAGS_1)
			digest = digest_number(digest, entry.d_un.d_val);
	}
	return digest;
}

static uint64_t add_section(uint64_t digest, Elf *elf, Elf_Scn *section, const char *own_folder)
{
	GElf_Shdr header;
	if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
		return digest;
	Elf_Data *data = elf_getdata(section, NULL);
	if (header.sh_type == SHT_NOBITS || !data || !data->d_buf)
		return digest_number(digest, header.sh_size);
	switch (header.sh_type) {
	case SHT_NOTE:
	case SHT_STRTAB:
	case SHT_GNU_verneed:
	case SHT_GNU_verdef:
		return digest; // These hold the build id, the search path and offsets beyond it.
	case SHT_DYNSYM:
		return add_symbols(digest, elf, &header, data);
	case SHT_DYNAMIC:
		return add_dynamic(digest, elf, &header, data);
	default:
		// Where code lies decides how it is aligned, and so its speed.
		if (header.sh_flags & SHF_EXECINSTR)
			digest = digest_number(digest, header.sh_addr);
		return add_contents(digest, data, own_folder);
	}
}

uint64_t machine_code_digest(const char *path, const char *own_folder)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	elf_version(EV_CURRENT);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	GElf_Ehdr header;
	uint64_t digest = 0;
	if (elf && gelf_getehdr(elf, &header) &&
	    (header.e_type == ET_EXEC || header.e_type == ET_DYN))
		for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
			digest = add_section(digest, elf, section, own_folder);
	elf_end(elf);
	return digest;
}
