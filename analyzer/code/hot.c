#include "code/hot.h"

#include "base/text.h"
#include "code/objdump.h"
#include "names/runtimes.h"

// A function is hot, and is disassembled, if it has this share of the time.
#define HOT_SHARE 0.002
#define MAX_FUNCTION_SIZE (128u << 10)
#define MAX_CODE_SIZE (384u << 10)

/** A range of a function's code, and its offset in the bytes that objdump is given. */
struct piece {
	struct hot_function *function;
	struct range range;
	uint64_t offset;
};

static int compare_functions(const void *a, const void *b)
{
	const struct hot_function *left = a, *right = b;
	return left->self_ns != right->self_ns ? ORDER(right->self_ns, left->self_ns)
					       : ORDER(left->frame, right->frame);
}

/** The function that holds the address @id, which is added to it. */
static struct hot_function *add_address(hot_function_list *functions, struct map *by_frame,
					const struct resolver *resolver, uint32_t id)
{
	const struct profile *profile = resolver->profile;
	uint32_t frame = resolver->addresses.items[id].frame;
	while (profile->frames.items[frame].outer != NONE)
		frame = profile->frames.items[frame].outer;
	uint32_t *index = map_at(by_frame, frame);
	if (*index == NONE)
		*index = ARRAY_PUSH(
			functions,
			(struct hot_function){.frame = frame,
					      .module = resolver_outermost(resolver, id)->module});
	ARRAY_PUSH(&functions->items[*index].addresses, id);
	return &functions->items[*index];
}

static uint64_t list_functions(hot_function_list *functions, const struct resolver *resolver,
			       const index_list *calls)
{
	AUTO_MAP struct map by_frame = {0};
	AUTO_MAP struct map is_call = {0};
	ARRAY_EACH(id, calls)
		*map_at(&is_call, *id) = true;
	uint64_t total_ns = 0;
	for (uint32_t id = 0; id < resolver->addresses.count; id++) {
		uint64_t self_ns = resolver->addresses.items[id].self_ns;
		bool calls_hot_code = map_get(&is_call, id) != NONE;
		if (!self_ns && !calls_hot_code)
			continue;
		struct hot_function *function = add_address(functions, &by_frame, resolver, id);
		function->self_ns += self_ns;
		function->calls_hot_code |= calls_hot_code;
		total_ns += self_ns;
	}
	ARRAY_SORT(functions, compare_functions);
	return total_ns;
}

uint64_t hot_functions_list(hot_function_list *functions, const struct resolver *resolver)
{
	return list_functions(functions, resolver, &(index_list){0});
}

/**
 * The range to disassemble: the whole function, or for a huge one the part around its hottest
 * address. An x86 decoder that starts within an instruction recovers after a few more.
 */
static struct range range_to_read(const struct resolver *resolver, const struct hot_function *hot)
{
	const struct profile_function *function =
		resolver_outermost(resolver, hot->addresses.items[0]);
	struct range range = {function->address, function->address + function->size};
	if (function->size <= MAX_FUNCTION_SIZE)
		return range;
	const struct address *hottest = &resolver->addresses.items[hot->addresses.items[0]];
	ARRAY_EACH(id, &hot->addresses)
		if (resolver->addresses.items[*id].self_ns > hottest->self_ns)
			hottest = &resolver->addresses.items[*id];
	if (hottest->value - range.start > MAX_FUNCTION_SIZE / 2)
		range.start = hottest->value - MAX_FUNCTION_SIZE / 2;
	if (range.end - range.start > MAX_FUNCTION_SIZE)
		range.end = range.start + MAX_FUNCTION_SIZE;
	return range;
}

/**
 * Whether the function at @address never returns. Code after a call to it is in no loop with it.
 */
static bool never_returns(const struct symtab *symtab, uint64_t address)
{
	const struct symbol *symbol = symtab_find(symtab, address);
	return symbol && symbol_never_returns(symbol->name);
}

static void take_instruction(const struct resolver *resolver, const struct piece *piece,
			     struct instruction instruction)
{
	uint64_t shift = piece->range.start - piece->offset;
	instruction.address += shift;
	if (instruction.target != NO_TARGET)
		instruction.target += shift;
	if (instruction.control == CONTROL_CALL &&
	    never_returns(&resolver->modules.items[piece->function->module].symtab,
			  instruction.target))
		instruction.control = CONTROL_STOP;
	ARRAY_PUSH(&piece->function->instructions, instruction);
}

struct error *hot_functions_disassemble(hot_function_list *functions,
					const struct resolver *resolver, int machine,
					struct interner *texts)
{
	// Functions are separated by one-byte no-ops, so that a stray byte at the end of one cannot
	// spoil the decoding of the next.
	char gap[16];
	memset(gap, 0x90, sizeof gap);
	AUTO_BUFFER struct buffer code = {0};
	AUTO_ARRAY ARRAY(struct piece) pieces = {0};
	ARRAY_EACH(function, functions) {
		const struct binary *binary = &resolver->modules.items[function->module].binary;
		struct range range = function->range;
		uint64_t size = range.end - range.start;
		const uint8_t *bytes = size && binary->machine == machine
					       ? binary_bytes(binary, range.start, size)
					       : NULL;
		if (!bytes)
			continue;
		ARRAY_PUSH(&pieces, (struct piece){function, range, code.length});
		buffer_add_bytes(&code, bytes, size);
		buffer_add_bytes(&code, gap, sizeof gap);
		buffer_add_bytes(&code, gap, -code.length % 4);
	}
	if (!pieces.count)
		return NULL;

	AUTO_ARRAY instruction_list all = {0};
	TRY(objdump_disassemble(machine, &code, texts, &all));
	uint32_t next = 0;
	ARRAY_EACH(piece, &pieces) {
		uint64_t end = piece->offset + piece->range.end - piece->range.start;
		for (; next < all.count && all.items[next].address < end; next++)
			if (all.items[next].address >= piece->offset)
				take_instruction(resolver, piece, all.items[next]);
		piece->function->ends_midway = next == all.count || all.items[next].address != end;
	}
	return NULL;
}

/**
 * Forget @hot's instructions if objdump did not know one of them. On x86-64, it goes on within that
 * instruction, and lists others that are not there. Returns whether they were forgotten.
 */
static bool drop_misread(const struct resolver *resolver, struct hot_function *hot)
{
	// The part of a huge function may begin and end within an instruction.
	const uint64_t margin = 64;
	bool is_part = hot->range.end - hot->range.start <
		       profile_outermost(resolver->profile, hot->frame)->size;
	ARRAY_EACH(instruction, &hot->instructions) {
		if (!instruction_is_unknown(instruction) ||
		    (is_part && (instruction->address < hot->range.start + margin ||
				 instruction->address + margin > hot->range.end)))
			continue;
		hot->instructions.count = 0;
		return true;
	}
	return false;
}

void hot_functions_init(hot_function_list *functions, const struct resolver *resolver,
			const index_list *calls, struct interner *texts, string_list *notes)
{
	static const int machines[] = {EM_X86_64, EM_AARCH64};
	*functions = (hot_function_list){0};
	uint64_t hot_ns =
		(uint64_t)(HOT_SHARE * (double)list_functions(functions, resolver, calls));
	uint64_t size = 0;
	ARRAY_EACH(function, functions) {
		if ((function->self_ns < hot_ns && !function->calls_hot_code) ||
		    !resolver->modules.items[function->module].binary.elf)
			continue;
		struct range range = range_to_read(resolver, function);
		if (size + (range.end - range.start) > MAX_CODE_SIZE)
			continue;
		function->range = range;
		size += range.end - range.start;
	}
	for (size_t i = 0; i < COUNT_OF(machines); i++) {
		struct error *error =
			hot_functions_disassemble(functions, resolver, machines[i], texts);
		if (error)
			ARRAY_PUSH(notes, xstrdup(error->cause));
		error_free(error);
	}
	bool has_misread = false;
	ARRAY_EACH(function, functions)
		has_misread |= drop_misread(resolver, function);
	if (has_misread)
		ARRAY_PUSH(notes, xstrdup("objdump does not know some of the instructions, and may "
					  "be too old for them"));
}

void hot_functions_fini(hot_function_list *functions)
{
	ARRAY_EACH(function, functions) {
		free(function->addresses.items);
		free(function->instructions.items);
	}
	free(functions->items);
}
