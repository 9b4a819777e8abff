// Tells this process from the others that trace. Thread-safe while nobody changes the environment.
#ifndef YOKE_LAYERS_TRACING_IDENTITY_H
#define YOKE_LAYERS_TRACING_IDENTITY_H

#include "util/span.h"
#include "util/text.h"

// The rank in the whole job, or -1 outside a job.
long identity_rank(void);
void identity_add_host(struct text *text);

// Adds a JSON string that all processes of one run share, and no other run has. A run starts with
// the oldest ancestor that was started with this value of YOKE_TRACE.
void identity_add_run(struct text *text);

// Adds the first line of a text trace.
void identity_add_heading(struct text *text, const char *mode);

// Adds `pattern` with %p, %r and %% replaced.
void identity_expand(struct text *path, struct span pattern);
bool identity_names_rank(struct span pattern);

#endif
