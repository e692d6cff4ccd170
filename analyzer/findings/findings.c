#include "findings/findings.h"

#include "findings/kinds.h"
#include "findings/search.h"
#include "findings/tried.h"

#define MAJOR_FINDINGS 5
#define MAX_FINDINGS 20

/** What the user may win by acting on @finding. */
static double worth_s(const struct finding *finding)
{
	return finding->gain_s > 0 ? finding->gain_s : finding->stake_s;
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;
	int order = left->kind->comes_first != right->kind->comes_first
			    ? ORDER(right->kind->comes_first, left->kind->comes_first)
			    : ORDER(worth_s(right), worth_s(left));
	return order ? order : strcmp(left->text, right->text);
}

/**
 * What explains a difference keeps its place, though its stake is smaller than that of advice.
 * Advice that the best of several variants does not need is minor already.
 */
static void mark_minor(finding_list *findings)
{
	const uint32_t most_differences = 2;
	uint32_t differences = 0;
	ARRAY_EACH(finding, findings)
		differences += finding->kind->explains_difference && differences < most_differences;
	uint32_t others = MAJOR_FINDINGS - differences;
	ARRAY_EACH(finding, findings) {
		uint32_t *room =
			finding->kind->explains_difference && differences ? &differences : &others;
		finding->is_minor |= !*room;
		*room -= !finding->is_minor;
	}
}

void findings_find(finding_list *findings, const struct measures *measures)
{
	finding_list_fini(findings);
	AUTO(search_fini) struct search search = {.measures = measures, .table = measures->table};
	for (size_t kind = 0; kind < finding_kind_count; kind++)
		search_kind(&search, &finding_kinds[kind]);
	ARRAY_EACH(topic, &search.topics) {
		if (!topic->finding.text || !tried_judge(&search, topic))
			continue;
		ARRAY_PUSH(findings, topic->finding);
		topic->finding = (struct finding){0};
	}
	ARRAY_SORT(findings, compare_findings);
	while (findings->count > MAX_FINDINGS)
		finding_fini(&findings->items[--findings->count]);
	mark_minor(findings);
}
