// Probes for x86-64 blocks whose instructions are all shorter than a jump. Like any patch, each
// changes bytes of one instruction only, which still does what it did for whoever reaches it.
//
// A short jump, of two bytes, leads to a relay: a full jump in the tail of a long instruction
// nearby. That instruction never runs its tail, since it has a patch of its own or is a no-op that
// now skips it.
//
//	test edi, edi		85 ff			eb 12		jump to the relay
//	...
//	nop DWORD [rax+0]	0f 1f 80 00 00 00 00	eb 05		skip
//							e9 xx xx xx xx	relay to the copy
//
// A pun is a jump whose distance ends with the bytes of the next instructions, which stay as they
// are. A stub is put wherever that leads. The idea is that of Chamith, Svensson, Dalessandro and
// Newton, "Instruction Punning" (2017).
//
//	add rsp, 8		48 83 c4 08		48 48 e9 xx	jump by 0xc35d5bxx
//	pop rbx; pop rbp; ret	5b 5d c3		5b 5d c3
#pragma once

#include "base/map.h"
#include "count/blocks.h"

/** The room for short probes in and around one module. */
struct probe_room {
	const struct resolver_module *module;
	struct output *out;
	uint32_t max_stub_pages;
	struct range extent;     // of the module in memory
	bool is_fixed;           // The module lies at a fixed address, with no room below it.
	bool may_use_room_above; // The module is a program that does not grow its heap by itself.
	range_list no_ops;       // the long ones that are no probes, sorted
	struct map
		changed_bytes; // maps each patched address to its byte, or to NONE - 1 if unknown
	struct map borrowed_bytes; // the addresses that puns rest on
	struct map stub_cells;     // what stubs take, in units of 8 bytes
};

/** @margins is the code on either side of the counted functions, whose padding may hold relays. */
void probe_room_init(struct probe_room *room, const struct resolver_module *module,
		     const hot_function_list *margins, struct output *out, uint32_t max_stub_pages);
void probe_room_fini(struct probe_room *room);

/** Note the probes that @functions have so far, and their no-ops that are left. */
void probe_room_add(struct probe_room *room, const counted_function_list *functions);

/** Give @block a short jump or a pun, if there is room for one. */
bool short_probe_add(struct probe_room *room, struct counted_function *function, uint32_t block);
