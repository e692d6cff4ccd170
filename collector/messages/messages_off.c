#include "messages/messages.h"

void messages_start(void)
{
}
