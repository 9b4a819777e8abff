// What the body of a loop over teams may use. Keeps no state.
#ifndef YOKE_SPACES_TEAM_TEXT_H
#define YOKE_SPACES_TEAM_TEXT_H

#include <stdbool.h>
#include <stdio.h>

// Defines the yoke_team_ macros, over those of a loop's groups.
void team_text_define(FILE *out, bool for_cpu);

#endif
