// Lists what the client still holds, like ones together. It calls no adapter.
#ifndef YOKE_LAYERS_VALIDATION_LEAKS_H
#define YOKE_LAYERS_VALIDATION_LEAKS_H

// Silent when there is nothing. `moment` ends the sentence "3 leaks at ...".
void leaks_report(const char *moment);

#endif
