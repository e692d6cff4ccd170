#include "symbols/references.h"

#include "symbols/instructions.h"

static void add_if_target(const struct map *targets, uint64_t address, uint64_t site,
			  reference_list *found)
{
	uint32_t target = map_get(targets, address);
	if (target != NONE)
		ARRAY_PUSH(found, (struct reference){target, site});
}

/**
 * Every offset is tried, since instruction boundaries are unknown. Five or seven bytes that yield
 * exactly a target's address are very unlikely to be an accident.
 */
static void scan_x86(const uint8_t *code, size_t size, uint64_t base, bool fixed_address,
		     const struct map *targets, reference_list *found)
{
	for (size_t at = 0; at + 5 <= size; at++) {
		bool lea = at >= 2 && (code[at - 2] & 0xfb) == 0x48 && code[at - 1] == 0x8d &&
			   (code[at] & 0xc7) == 0x05;
		bool call_or_jump = code[at] == 0xe8 || code[at] == 0xe9;
		uint64_t operand = sign_extend(word_at(code + at + 1), 32);
		if (lea || call_or_jump)
			add_if_target(targets, base + at + 5 + operand, base + at, found);
		else if (fixed_address && (code[at] & 0xf8) == 0xb8) // mov $address, %reg
			add_if_target(targets, operand, base + at, found);
	}
}

static void scan_aarch64(const uint8_t *code, size_t size, uint64_t base, const struct map *targets,
			 reference_list *found)
{
	uint64_t pages[32] = {0}; // what the latest ADRP put in each register
	for (size_t at = 0; at + 4 <= size; at += 4) {
		uint32_t instruction = word_at(code + at);
		uint64_t site = base + at;
		uint64_t page = adrp_page(instruction, site);
		if (page) {
			pages[instruction & 31] = page;
		} else if ((instruction & 0xffc00000) == 0x91000000) { // ADD
			add_if_target(targets,
				      pages[instruction >> 5 & 31] + (instruction >> 10 & 0xfff),
				      site, found);
			pages[instruction & 31] = 0;
		} else if ((instruction & 0x9f000000) == 0x10000000) { // ADR
			add_if_target(targets, site + adr_offset(instruction), site, found);
		} else if ((instruction & 0x7c000000) == 0x14000000) { // B, BL
			add_if_target(targets, site + (sign_extend(instruction, 26) << 2), site,
				      found);
		}
	}
}

void references_find(const struct binary *binary, const struct map *targets, reference_list *found)
{
	GElf_Ehdr header;
	bool fixed_address = gelf_getehdr(binary->elf, &header) && header.e_type == ET_EXEC;
	for (struct section section = {0}; binary_next_section(binary, &section);) {
		if (!section.data || !(section.header.sh_flags & SHF_EXECINSTR))
			continue;
		if (binary->machine == EM_X86_64)
			scan_x86(section.data->d_buf, section.data->d_size, section.header.sh_addr,
				 fixed_address, targets, found);
		else if (binary->machine == EM_AARCH64)
			scan_aarch64(section.data->d_buf, section.data->d_size,
				     section.header.sh_addr, targets, found);
	}
}

uint64_t references_only_jump(const struct binary *binary, struct range range)
{
	const uint32_t endbr64 = 0xfa1e0ff3, bti_c = 0xd503245f;
	const uint64_t longest = 9; // either of those, and the jump
	uint64_t size = range.end - range.start;
	const uint8_t *code = size <= longest ? binary_bytes(binary, range.start, size) : NULL;
	if (!code)
		return 0;
	bool is_x86 = binary->machine == EM_X86_64;
	if (size > 4 && word_at(code) == (is_x86 ? endbr64 : bti_c)) {
		code += 4;
		size -= 4;
	}
	if (is_x86 && size == 5 && code[0] == 0xe9)
		return range.end + sign_extend(word_at(code + 1), 32);
	if (is_x86 && size == 2 && code[0] == 0xeb)
		return range.end + sign_extend(code[1], 8);
	if (binary->machine == EM_AARCH64 && size == 4 &&
	    (word_at(code) & 0xfc000000) == 0x14000000)
		return range.end - 4 + (sign_extend(word_at(code), 26) << 2);
	return 0;
}
