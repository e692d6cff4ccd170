// Turning a comparison's measures into findings.
//
//	kinds.c		the table of kinds, each with its threshold and its rule
//	search.c	runs a rule on each variant, and keeps the worst case of each topic
//	causes.c	the table of causes, and the rules that tell which one a loop or a call has
//	remedies.c	the remedies that depend on the compiler
//	tried.c		what a remedy gave, if some variant has tried it
//
// Each of the other files, which kinds.c names, holds one family of rules.
#pragma once

#include "findings/finding.h"
#include "measures/measures.h"

/** Replace @findings by those that are clear against the table's baseline, those with most to gain
 * first. */
void findings_find(finding_list *findings, const struct measures *measures);
