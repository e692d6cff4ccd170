#include "count/short_probes.h"

#include "symbols/instructions.h"

#define UNKNOWN_BYTE (NONE - 1)
#define JUMP_OPCODE 0xe9
#define SHORT_JUMP_OPCODE 0xeb
#define IGNORED_PREFIX 0x48 // REX.W does nothing to a jump.
#define CELL_SIZE 8

// The copies lie just below their module, so stubs keep this far from it.
#define NEAR_DISTANCE (32ll << 20)

// Other libraries lie below a library, and would often be in the way of a nearer stub. Above a
// program lies its heap, which stops growing at a stub, so that malloc() has to map its memory.
#define FAR_DISTANCE (1ll << 30)

/** Whether the @size @bytes are an assembler's long no-op, which has a displacement of 0. */
static bool is_long_no_op(const uint8_t *bytes, uint64_t size)
{
	static const uint8_t forms[][8] = {{0x0f, 0x1f, 0x80}, {0x0f, 0x1f, 0x84}};
	for (; size > sizeof *forms && (*bytes == 0x66 || *bytes == 0x2e); size--)
		bytes++;
	return (size == 7 || size == 8) && memcmp(bytes, forms[size - 7], size) == 0;
}

/** Add the long no-ops among those that follow the end of a function in @margins. */
static void add_padding(struct probe_room *room, const hot_function_list *margins)
{
	ARRAY_EACH(margin, margins) {
		bool is_padding = false;
		for (uint32_t i = 0; i < margin->instructions.count; i++) {
			const struct instruction *own = &margin->instructions.items[i];
			const range_list *functions = &room->module->symtab.unwind_ranges;
			is_padding = own->control == CONTROL_PADDING &&
				     !RANGE_FIND(functions, own->address) &&
				     (is_padding || RANGE_FIND(functions, own->address - 1));
			bool is_last = i + 1 == margin->instructions.count;
			struct range range = {own->address,
					      is_last ? margin->range.end : own[1].address};
			uint64_t size = range.end - range.start;
			if (is_padding && !symtab_find(&room->module->symtab, own->address) &&
			    is_long_no_op(binary_bytes(&room->module->binary, range.start, size),
					  size))
				ARRAY_PUSH(&room->no_ops, range);
		}
	}
}

void probe_room_init(struct probe_room *room, const struct resolver_module *module,
		     const hot_function_list *margins, struct output *out, uint32_t max_stub_pages)
{
	*room = (struct probe_room){.module = module,
				    .out = out,
				    .max_stub_pages = max_stub_pages,
				    .extent = {.start = UINT64_MAX}};
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(module->binary.elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		room->extent.start =
			segment.p_vaddr < room->extent.start ? segment.p_vaddr : room->extent.start;
		room->extent.end = segment.p_vaddr + segment.p_memsz;
	}
	GElf_Ehdr header;
	room->is_fixed = gelf_getehdr(module->binary.elf, &header) && header.e_type == ET_EXEC;
	room->may_use_room_above = module->recorded.kind != MODULE_LIBRARY &&
				   !binary_imports(&module->binary, "sbrk") &&
				   !binary_imports(&module->binary, "brk");
	add_padding(room, margins);
}

void probe_room_fini(struct probe_room *room)
{
	free(room->no_ops.items);
	map_fini(&room->changed_bytes);
	map_fini(&room->borrowed_bytes);
	map_fini(&room->stub_cells);
}

/** Note a patch of @size bytes at @address. Only its @opcode is known before it is installed. */
static void note_patch(struct probe_room *room, uint64_t address, uint32_t opcode, uint32_t size)
{
	for (uint32_t i = 0; i < size; i++)
		*map_at(&room->changed_bytes, address + i) = i ? UNKNOWN_BYTE : opcode;
}

static void add_function(struct probe_room *room, const struct counted_function *function)
{
	for (uint32_t i = 0; i < function->flow.count; i++) {
		const struct op *op = &function->ops[i];
		const struct counted_block *block = &function->blocks[function->flow.block_of[i]];
		uint64_t address = op->listed->address;
		bool is_probe = block->probe.kind == PROBE_JUMP && block->probe.op == i;
		// Which calls become probes is not settled yet.
		if (is_probe || op->is_direct_call)
			note_patch(room, address, is_probe ? JUMP_OPCODE : *op->bytes,
				   COUNT_PATCH_SIZE);
		else if (is_long_no_op(op->bytes, op->size))
			ARRAY_PUSH(&room->no_ops, (struct range){address, address + op->size});
	}
}

void probe_room_add(struct probe_room *room, const counted_function_list *functions)
{
	ARRAY_EACH(function, functions)
		add_function(room, *function);
	ARRAY_SORT(&room->no_ops, range_compare);
}

static bool is_untouched(const struct probe_room *room, uint64_t address, uint32_t size)
{
	for (uint64_t at = address; at < address + size; at++)
		if (map_get(&room->changed_bytes, at) != NONE ||
		    map_get(&room->borrowed_bytes, at) != NONE)
			return false;
	return true;
}

static bool is_in_reach(uint64_t short_jump, uint64_t relay)
{
	int64_t distance = (int64_t)(relay - short_jump - COUNT_SHORT_JUMP_SIZE);
	return distance >= INT8_MIN && distance <= INT8_MAX;
}

/** A relay for a short jump at @op in the tail of another block's probe, or 0. */
static uint64_t find_relay_in_probe(const struct probe_room *room,
				    const struct counted_function *function, uint32_t op)
{
	uint64_t address = function->ops[op].listed->address;
	const uint32_t reach = -INT8_MIN; // in instructions too, since each has a byte
	for (uint32_t i = op > reach ? op - reach : 0; i < op + reach && i < function->flow.count;
	     i++) {
		const struct probe *probe = &function->blocks[function->flow.block_of[i]].probe;
		uint64_t relay = function->ops[i].listed->address + COUNT_PATCH_SIZE;
		if (probe->kind == PROBE_JUMP && probe->op == i &&
		    function->ops[i].size >= 2 * COUNT_PATCH_SIZE && is_in_reach(address, relay) &&
		    is_untouched(room, relay, COUNT_PATCH_SIZE))
			return relay;
	}
	return 0;
}

/** Make a no-op near @address skip its tail, and return the relay's place there; or 0. */
static uint64_t take_relay_in_no_op(struct probe_room *room, uint64_t address)
{
	const struct range *first = range_before(room->no_ops.items, room->no_ops.count,
						 sizeof *first, address + INT8_MIN);
	for (const struct range *no_op = first ? first : room->no_ops.items;
	     no_op && no_op < room->no_ops.items + room->no_ops.count &&
	     no_op->start <= address + INT8_MAX;
	     no_op++) {
		if (!is_in_reach(address, no_op->start + COUNT_SHORT_JUMP_SIZE) ||
		    !is_untouched(room, no_op->start, COUNT_SHORT_JUMP_SIZE + COUNT_PATCH_SIZE))
			continue;
		output_patch(room->out, &room->module->binary,
			     (struct count_patch){.address = no_op->start,
						  .target = (uint32_t)(no_op->end - no_op->start -
								       COUNT_SHORT_JUMP_SIZE),
						  .kind = COUNT_PATCH_SHORT_JUMP,
						  .size = COUNT_SHORT_JUMP_SIZE});
		note_patch(room, no_op->start, SHORT_JUMP_OPCODE, COUNT_SHORT_JUMP_SIZE);
		return no_op->start + COUNT_SHORT_JUMP_SIZE;
	}
	return 0;
}

static bool add_short_jump(struct probe_room *room, const struct counted_function *function,
			   uint32_t op, struct probe *probe)
{
	uint64_t address = function->ops[op].listed->address;
	if (function->ops[op].size < COUNT_SHORT_JUMP_SIZE ||
	    !is_untouched(room, address, COUNT_SHORT_JUMP_SIZE))
		return false;
	uint64_t relay = find_relay_in_probe(room, function, op);
	if (!relay && !(relay = take_relay_in_no_op(room, address)))
		return false;
	note_patch(room, address, SHORT_JUMP_OPCODE, COUNT_SHORT_JUMP_SIZE);
	note_patch(room, relay, JUMP_OPCODE, COUNT_PATCH_SIZE);
	*probe = (struct probe){.kind = PROBE_SHORT_JUMP, .op = op, .relay = relay};
	return true;
}

/** Where a stub is looked for. Each costs more than the one before. */
enum stub_place {
	STUB_IN_USED_PAGE,
	STUB_FAR_BELOW,
	STUB_NEAR_BELOW,
	STUB_ABOVE,
	STUB_PLACES,
};

/** The addresses that a pun can lead to. Those below the module's base are negative. */
struct window {
	int64_t first;
	int64_t last;
};

static bool may_add_page(const struct probe_room *room, int64_t page, enum stub_place place)
{
	if (room->out->stub_pages.count >= room->max_stub_pages)
		return false;
	if (place == STUB_ABOVE)
		return room->may_use_room_above && page - (int64_t)room->extent.end >= FAR_DISTANCE;
	return !room->is_fixed && (int64_t)room->extent.start - page >=
					  (place == STUB_FAR_BELOW ? FAR_DISTANCE : NEAR_DISTANCE);
}

/** Take room for a stub within both @window and the page at @page. */
static bool take_cell(struct probe_room *room, struct window window, int64_t page, int64_t *stub)
{
	for (int64_t at = page > window.first ? page : window.first;
	     at <= window.last && at + COUNT_PATCH_SIZE <= page + COUNT_STUB_PAGE;
	     at += CELL_SIZE) {
		uint64_t cells[] = {(uint64_t)at / CELL_SIZE,
				    ((uint64_t)at + COUNT_PATCH_SIZE - 1) / CELL_SIZE};
		if (map_get(&room->stub_cells, cells[0]) != NONE ||
		    map_get(&room->stub_cells, cells[1]) != NONE)
			continue;
		*map_at(&room->stub_cells, cells[0]) = true;
		*map_at(&room->stub_cells, cells[1]) = true;
		*stub = at;
		return true;
	}
	return false;
}

/** Returns the index of the stub's page, or NONE. */
static uint32_t take_stub(struct probe_room *room, struct window window, enum stub_place place,
			  int64_t *stub)
{
	// The middle of a wide window is the likeliest to lie in the windows of other puns too.
	int64_t new_page = (window.first + (window.last - window.first) / 2) & -COUNT_STUB_PAGE;
	struct output *out = room->out;
	for (uint32_t index = 0; index < out->stub_pages.count; index++) {
		int64_t page = (int64_t)out->stub_pages.items[index];
		if (place == STUB_IN_USED_PAGE && take_cell(room, window, page, stub))
			return index;
		if (place != STUB_IN_USED_PAGE && page == new_page)
			return NONE;
	}
	if (place == STUB_IN_USED_PAGE || !may_add_page(room, new_page, place) ||
	    !take_cell(room, window, new_page, stub))
		return NONE;
	return ARRAY_PUSH(&out->stub_pages, (uint64_t)new_page);
}

/** Fill in the bytes that @pun finds in place. False if they are not known yet. */
static bool read_original(const struct probe_room *room, struct count_pun *pun)
{
	const uint8_t *bytes = binary_bytes(&room->module->binary, pun->address, pun->jump_size);
	for (uint32_t i = 0; bytes && i < pun->jump_size; i++) {
		uint32_t changed = map_get(&room->changed_bytes, pun->address + i);
		if (changed == UNKNOWN_BYTE)
			return false;
		pun->original[i] = changed == NONE ? bytes[i] : (uint8_t)changed;
	}
	return bytes;
}

/** Try a jump with @prefixes before it. Each takes one of the free bytes, and borrows another. */
static bool add_pun(struct probe_room *room, const struct op *op, uint32_t prefixes,
		    enum stub_place place)
{
	struct count_pun pun = {.address = op->listed->address,
				.size = (uint8_t)op->size,
				.jump_size = (uint8_t)(prefixes + COUNT_PATCH_SIZE)};
	if (!is_untouched(room, pun.address, pun.size) || !read_original(room, &pun))
		return false;
	uint32_t free_mask = (1u << 8 * (pun.size - prefixes - 1)) - 1;
	int64_t next = (int64_t)pun.address + pun.jump_size, stub;
	int64_t first = next + (int32_t)(word_at(pun.original + prefixes + 1) & ~free_mask);
	pun.stub_page = take_stub(room, (struct window){first, first + free_mask}, place, &stub);
	if (pun.stub_page == NONE)
		return false;
	pun.stub_offset = (uint32_t)((uint64_t)stub % COUNT_STUB_PAGE);
	memset(pun.jump, IGNORED_PREFIX, prefixes);
	pun.jump[prefixes] = JUMP_OPCODE;
	memcpy(pun.jump + prefixes + 1, &(int32_t){(int32_t)(stub - next)}, sizeof(int32_t));
	for (uint32_t i = 0; i < pun.jump_size; i++)
		*map_at(i < pun.size ? &room->changed_bytes : &room->borrowed_bytes,
			pun.address + i) = pun.jump[i];
	ARRAY_PUSH(&room->out->puns, pun);
	return true;
}

bool short_probe_add(struct probe_room *room, struct counted_function *function, uint32_t block)
{
	const struct block *own = &function->flow.blocks.items[block];
	struct probe *probe = &function->blocks[block].probe;
	for (uint32_t i = own->first; i < own->end; i++)
		if (function->ops[i].role == OP_PLAIN && add_short_jump(room, function, i, probe))
			return true;
	for (enum stub_place place = 0; place < STUB_PLACES; place++) {
		for (uint32_t i = own->first; i < own->end; i++) {
			const struct op *op = &function->ops[i];
			for (uint32_t prefixes = 0; op->role == OP_PLAIN && prefixes < op->size;
			     prefixes++) {
				if (!add_pun(room, op, prefixes, place))
					continue;
				*probe = (struct probe){.kind = PROBE_PUN,
							.op = i,
							.pun = room->out->puns.count - 1};
				return true;
			}
		}
	}
	return false;
}
