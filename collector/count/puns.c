// The planner chose where each stub lies, without knowing what else the process has mapped. A pun
// whose page is taken, or whose borrowed bytes are not as planned, is left out, and its instruction
// stays.

#include "count/counter.h"

#include <sys/mman.h>

#define JUMP_OPCODE 0xe9

static uint8_t *page_of(const struct count_module *module, const struct installed *own,
			size_t index)
{
	const uint64_t *pages = PLAN_ARRAY(module->stub_pages);
	return (uint8_t *)(own->bias + pages[index]);
}

void puns_map_stubs(const struct count_module *module, struct installed *own)
{
	if (!module->stub_pages.count ||
	    (!own->has_stub_page &&
	     !(own->has_stub_page = memory_reserve(module->stub_pages.count, false))))
		return;
	for (size_t index = 0; index < module->stub_pages.count; index++) {
		uint8_t *wanted = page_of(module, own, index);
		uint8_t *page = mmap(wanted, COUNT_STUB_PAGE, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		own->has_stub_page[index] = page == wanted && page != MAP_FAILED;
		if (page != wanted && page != MAP_FAILED)
			munmap(page, COUNT_STUB_PAGE);
	}
	const struct count_pun *pun = PLAN_ARRAY(module->puns);
	for (uint64_t i = 0; i < module->puns.count; i++, pun++) {
		uint8_t *stub = page_of(module, own, pun->stub_page) + pun->stub_offset;
		if (own->has_stub_page[pun->stub_page] &&
		    count_fix(stub + 1, COUNT_FIXUP_REL32, (uintptr_t)stub + 1,
			      (uintptr_t)own->code + pun->target))
			*stub = JUMP_OPCODE;
	}
	for (size_t index = 0; index < module->stub_pages.count; index++) {
		uint8_t *page = page_of(module, own, index);
		if (own->has_stub_page[index] &&
		    mprotect(page, COUNT_STUB_PAGE, PROT_READ | PROT_EXEC) < 0) {
			own->has_stub_page[index] = false;
			munmap(page, COUNT_STUB_PAGE);
		}
	}
}

void puns_unmap_stubs(const struct count_module *module, struct installed *own)
{
	for (size_t index = 0; own->has_stub_page && index < module->stub_pages.count; index++) {
		if (own->has_stub_page[index])
			munmap(page_of(module, own, index), COUNT_STUB_PAGE);
		own->has_stub_page[index] = false;
	}
}

void puns_install(const struct count_module *module, const struct installed *own)
{
	const struct count_pun *pun = PLAN_ARRAY(module->puns);
	for (uint64_t i = 0; i < module->puns.count; i++, pun++) {
		uintptr_t address = own->bias + pun->address;
		if (own->has_stub_page && own->has_stub_page[pun->stub_page] &&
		    page_of(module, own, pun->stub_page)[pun->stub_offset] == JUMP_OPCODE &&
		    memcmp((const void *)address, pun->original, pun->jump_size) == 0)
			install_write(address, pun->jump, pun->size);
		else
			pool_count(pun->missing_counter);
	}
}
