// yoke_for_each_team.
#include "spaces/body.h"
#include "spaces/grid.h"
#include "util/tokens.h"

#include <inttypes.h>
#include <yoke/algorithms.h>

// Takes a statement. A loop with a block as its body ends there, like any other.
static void skip_statement(struct tokens *tokens) {
    struct token token;
    do {
        token = tokens_take_code(tokens);
        if (token_nesting(token) > 0) {
            tokens_skip_group(tokens);
        }
    } while (token.kind != TOKEN_END &&
             (!token_is_among(token, "; {") || token_is(tokens_peek_code(*tokens), "else")));
}

// Which turns that would skip depends on the size of the team.
static yoke_status_t refuse_breaks(const char *body) {
    struct tokens tokens = {.next = strstr(body, "break") ? body : ""};
    for (struct token token; (token = tokens_take_code(&tokens)).kind != TOKEN_END;) {
        if (token_is(token, "yoke_team_for") && token_is(tokens_take_code(&tokens), "(")) {
            tokens_skip_group(&tokens);
            struct tokens end = tokens;
            skip_statement(&end);
            SCOPED_TEXT(inner);
            text_append(&inner, tokens.next, (size_t)(end.next - tokens.next));
            if (inner.failed) {
                return fail_out_of_memory();
            }
            if (body_breaks_out(text_string(&inner))) {
                return fail_invalid("break cannot end yoke_team_for; continue ends one turn of it");
            }
        }
    }
    return YOKE_OK;
}

static yoke_status_t check_arrays(const yoke_place_t *place, const yoke_call_t_ *call) {
    size_t bytes = 0;
    for (size_t i = 0; i < call->argument_count; i++) {
        const yoke_argument_t *item = &call->arguments[i];
        if (item->role == YOKE_ROLE_LOCAL_ &&
            (bytes = saturating_multiply_add(item->size, 1, bytes)) > place->limits.local_bytes) {
            return fail(UR_RESULT_ERROR_OUT_OF_RESOURCES,
                        "the team's arrays up to %s need %zu bytes, and %s has %" PRIu64,
                        item->name, bytes, place->info.selector, place->limits.local_bytes);
        }
    }
    return YOKE_OK;
}

static yoke_status_t submit_teams(const struct loop *loop, struct kernel *kernel) {
    return grid_submit(loop, kernel, grid_choose(loop, kernel), NULL);
}

yoke_status_t yoke_for_each_team_(const yoke_call_t_ *call, yoke_range_t_ range, size_t members) {
    struct loop loop;
    TRY(loop_prepare(&loop, call, &range, 1, SHARING_BY_TEAM));
    TRY(source_blame(call, check_arrays(loop.place, call)));
    TRY(source_blame(call, refuse_breaks(call->site->source.text)));
    loop.members = members;
    return loop_run(&loop, submit_teams);
}
