#include "count/output.h"

void output_fini(struct output *out)
{
	free(out->code.bytes);
	free(out->fixups.items);
	free(out->patches.items);
	free(out->puns.items);
	free(out->stub_pages.items);
	free(out->origins.items);
	free(out->labels.items);
	free(out->to_labels.items);
}

uint32_t output_new_labels(struct output *out, uint32_t count)
{
	ARRAY_EXTEND(&out->labels, (size_t)out->labels.count + count);
	return out->labels.count - count;
}

void output_set_label(struct output *out, uint32_t label)
{
	out->labels.items[label] = (uint32_t)out->code.length;
}

void output_resolve_labels(struct output *out)
{
	// A module's copies are far smaller than any jump's reach.
	ARRAY_EACH(jump, &out->to_labels)
		count_fix((uint8_t *)out->code.bytes + jump->offset, jump->kind, jump->offset,
			  out->labels.items[jump->target]);
	out->to_labels.count = out->labels.count = 0;
}

void output_patch(struct output *out, const struct binary *binary, struct count_patch patch)
{
	memcpy(patch.original, binary_bytes(binary, patch.address, patch.size), patch.size);
	ARRAY_PUSH(&out->patches, patch);
}

void output_word(struct output *out, uint32_t word)
{
	buffer_add_bytes(&out->code, &word, sizeof word);
}

void output_refer(struct output *out, enum count_fixup_kind kind, uint32_t back,
		  struct target target)
{
	uint32_t offset = (uint32_t)out->code.length - back;
	if (target.label == NONE)
		ARRAY_PUSH(&out->fixups, (struct count_fixup){target.address, offset, kind});
	else
		ARRAY_PUSH(&out->to_labels, (struct count_fixup){target.label, offset, kind});
}

static void set_origin(struct output *out, struct count_origin origin)
{
	origin.offset = (uint32_t)out->code.length;
	out->origins.count -= out->origins.count &&
			      out->origins.items[out->origins.count - 1].offset == origin.offset;
	ARRAY_PUSH(&out->origins, origin);
}

void output_stand_for(struct output *out, uint64_t address)
{
	set_origin(out, (struct count_origin){.address = address});
}

void output_add_before(struct output *out, uint64_t address)
{
	set_origin(out, (struct count_origin){.address = address, .is_added = true});
}

void output_lower_stack(struct output *out, uint32_t bytes)
{
	struct count_origin origin = out->origins.items[out->origins.count - 1];
	origin.stack_bytes = (uint16_t)bytes;
	set_origin(out, origin);
}
