// What a loop's body or a source does, as far as its text tells. Keeps no state.
#ifndef YOKE_SPACES_BODY_H
#define YOKE_SPACES_BODY_H

#include <stdbool.h>

// Whether it has a `break` outside its own loops and switches. Turns have no order, so there is no
// set of them that this could skip.
bool body_breaks_out(const char *body);

// Whether the code, a body or a source, has a loop, so that some turns may take far longer than
// others.
bool code_has_loop(const char *code);

// Whether it includes a file, or has parts that the preprocessor may leave out.
bool code_may_differ_from_its_text(const char *code);

#endif
