#include "code/instruction_words.h"

#include "base/text.h"

struct words words_of(const char *text)
{
	struct words words = {0};
	text += strspn(text, " \t");
	size_t length = strcspn(text, " \t");
	if (length < sizeof words.mnemonic)
		memcpy(words.mnemonic, text, length);
	words.operands = text + length + strspn(text + length, " \t");
	return words;
}

bool words_are(const struct words *words, const char *mnemonics)
{
	return is_one_of(words->mnemonic, strlen(words->mnemonic), mnemonics);
}

struct words x86_words(const char *text)
{
	struct words words = words_of(text);
	while (words_are(&words, "rep repz repnz lock xacquire xrelease notrack bnd data16 addr32 "
				 "cs ds es fs gs ss") ||
	       starts_with_any(words.mnemonic, "rex {"))
		words = words_of(words.operands);
	return words;
}
