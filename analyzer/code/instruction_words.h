// An instruction's mnemonic and operands, as objdump spells them.
#pragma once

#include <stdbool.h>

/** An instruction's text in two parts. */
struct words {
	char mnemonic[32];
	const char *operands;
};

struct words words_of(const char *text);

/** Like words_of(), but an x86-64 instruction's prefixes are skipped. */
struct words x86_words(const char *text);

/** Whether the mnemonic is one of the space-separated @mnemonics. */
bool words_are(const struct words *words, const char *mnemonics);
