#pragma once

/** Work out what the settings' events are on this host, and note that among the facts. No
 * allocation. */
void counting_plan(void);
