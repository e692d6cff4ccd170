// The Linux Standard Base describes .eh_frame and its encodings. The tables that its entries point
// to have the layout that the personality routines of libgcc, libstdc++, libc++abi and Rust share.

#include "count/landing_pads.h"

#include "base/cursor.h"
#include "base/map.h"
#include "symbols/instructions.h"

#include <dwarf.h>

#define FORMAT_BITS 0x0f
#define BASE_BITS 0x70

static struct cursor cursor_at(struct loaded_bytes section, uint64_t address)
{
	uint64_t offset = address - section.address;
	return offset < section.size ? (struct cursor){.at = section.bytes + offset,
						       .left = section.size - offset}
				     : (struct cursor){.failed = true};
}

static uint64_t read_fixed(struct cursor *cursor, size_t size)
{
	uint64_t value = 0;
	if (!cursor->at || cursor->left < size) {
		*cursor = (struct cursor){.failed = true};
		return 0;
	}
	memcpy(&value, cursor->at, size);
	cursor->at += size;
	cursor->left -= size;
	return value;
}

/** Read a value with the DW_EH_PE @encoding from @section. A stored 0 means none, and stays 0. */
static uint64_t read_encoded(struct cursor *cursor, struct loaded_bytes section, uint64_t encoding)
{
	static const size_t sizes[FORMAT_BITS + 1] = {
		[DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4,
		[DW_EH_PE_udata8] = 8, [DW_EH_PE_sdata2] = 2, [DW_EH_PE_sdata4] = 4,
		[DW_EH_PE_sdata8] = 8};
	uint64_t here = section.address + ((uintptr_t)cursor->at - (uintptr_t)section.bytes);
	uint64_t format = encoding & FORMAT_BITS, base = encoding & BASE_BITS;
	if ((!sizes[format] && format != DW_EH_PE_uleb128) || (base && base != DW_EH_PE_pcrel)) {
		*cursor = (struct cursor){.failed = true};
		return 0;
	}
	uint64_t value = format == DW_EH_PE_uleb128 ? cursor_number(cursor, UINT64_MAX)
						    : read_fixed(cursor, sizes[format]);
	if (format & DW_EH_PE_signed)
		value = sign_extend(value, 8 * (unsigned)sizes[format]);
	return value && base ? here + value : value;
}

/** The two encodings, a byte each, of the function and its table in the FDEs of @cie; or NONE. */
static uint32_t read_encodings(const Dwarf_CIE *cie, struct loaded_bytes frames)
{
	struct cursor data = {.at = cie->augmentation_data, .left = cie->augmentation_data_size};
	uint64_t function = DW_EH_PE_absptr, table = DW_EH_PE_omit;
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'P')
			read_encoded(&data, frames, read_fixed(&data, 1));
		else if (*letter == 'L')
			table = read_fixed(&data, 1);
		else if (*letter == 'R')
			function = read_fixed(&data, 1);
	}
	return data.failed || *cie->augmentation != 'z' || table == DW_EH_PE_omit
		       ? NONE
		       : (uint32_t)(function << 8 | table);
}

static void read_table(struct loaded_bytes tables, uint64_t address, uint64_t function,
		       target_visitor *visit, void *argument)
{
	struct cursor table = cursor_at(tables, address);
	uint64_t encoding = read_fixed(&table, 1);
	uint64_t base =
		encoding == DW_EH_PE_omit ? function : read_encoded(&table, tables, encoding);
	if (read_fixed(&table, 1) != DW_EH_PE_omit)
		cursor_number(&table, UINT64_MAX); // Skip the offset of the types.
	encoding = read_fixed(&table, 1);
	for (struct cursor sites = table.failed ? table : cursor_bytes(&table); sites.left;) {
		read_encoded(&sites, tables, encoding); // Skip the start of the calls.
		read_encoded(&sites, tables, encoding); // Skip their length.
		uint64_t pad = read_encoded(&sites, tables, encoding);
		cursor_number(&sites, UINT64_MAX); // Skip the action.
		if (pad && !sites.failed)
			visit(function, base + pad, argument);
	}
}

void landing_pads_find(struct loaded_bytes frames, struct loaded_bytes tables,
		       target_visitor *visit, void *argument)
{
	static const unsigned char identity[EI_NIDENT] = {
		[EI_CLASS] = ELFCLASS64, [EI_DATA] = ELFDATA2LSB};
	Elf_Data data = {.d_buf = (void *)frames.bytes, .d_size = frames.size};
	AUTO_MAP struct map encodings_by_cie = {0};
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next;
	     frames.size && dwarf_next_cfi(identity, &data, true, offset, &next, &entry) == 0;
	     offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			*map_at(&encodings_by_cie, offset) = read_encodings(&entry.cie, frames);
			continue;
		}
		uint32_t encodings = map_get(&encodings_by_cie, entry.fde.CIE_pointer);
		if (encodings == NONE || entry.fde.end < entry.fde.start)
			continue;
		struct cursor fde = {.at = entry.fde.start,
				     .left = (size_t)(entry.fde.end - entry.fde.start)};
		uint64_t function = read_encoded(&fde, frames, encodings >> 8);
		read_encoded(&fde, frames,
			     encodings >> 8 & FORMAT_BITS); // Skip the function's size.
		cursor_number(&fde, UINT64_MAX);            // Skip the size of the augmentation.
		uint64_t table = read_encoded(&fde, frames, encodings & 0xff);
		if (table && !fde.failed)
			read_table(tables, table, function, visit, argument);
	}
}
