#include "adapters/cuda/root_barrier.h"

#include "adapters/cuda/ptx.h"
#include "util/error.h"

#include <stdlib.h>

// DPC++'s barrier has about 35 statements when it is not optimised.
#define MAX_BARRIER_STATEMENTS 100

// Opens a block, and leaves the number of groups in %yoke_count.
#define COUNT_GROUPS                                                                               \
    "{\n"                                                                                          \
    ".reg .pred %yoke_test;\n"                                                                     \
    ".reg .b32 %yoke_count, %yoke_a, %yoke_b;\n"                                                   \
    "mov.u32 %yoke_count, %nctaid.x;\n"                                                            \
    "mov.u32 %yoke_a, %nctaid.y;\n"                                                                \
    "mul.lo.u32 %yoke_count, %yoke_count, %yoke_a;\n"                                              \
    "mov.u32 %yoke_a, %nctaid.z;\n"                                                                \
    "mul.lo.u32 %yoke_count, %yoke_count, %yoke_a;\n"

#define TEST_FOR_FIRST(id)                                                                         \
    "mov.u32 %yoke_a, " id ".x;\n"                                                                 \
    "mov.u32 %yoke_b, " id ".y;\n"                                                                 \
    "or.b32 %yoke_a, %yoke_a, %yoke_b;\n"                                                          \
    "mov.u32 %yoke_b, " id ".z;\n"                                                                 \
    "or.b32 %yoke_a, %yoke_a, %yoke_b;\n"                                                          \
    "setp.eq.u32 %yoke_test, %yoke_a, 0;\n"

// The group meets, and then its first item waits for the other groups, as in the prelude's
// grid_barrier.h. The word is the second in the memory that the driver gives a cooperative launch.
// A group barrier must follow.
#define MEET_OTHER_GROUPS(fence)                                                                   \
    COUNT_GROUPS ".reg .b64 %yoke_memory;\n"                                                       \
                 "barrier.sync 0;\n"                                                               \
                 "setp.eq.u32 %yoke_test, %yoke_count, 1;\n"                                       \
                 "@%yoke_test bra $yoke_met;\n" FIRST_ITEM "@!%yoke_test bra $yoke_met;\n"         \
                 "mov.u32 %yoke_a, %envreg2;\n"                                                    \
                 "mov.u32 %yoke_b, %envreg1;\n"                                                    \
                 "mov.b64 %yoke_memory, {%yoke_a, %yoke_b};\n"                                     \
                 "setp.eq.u64 %yoke_test, %yoke_memory, 0;\n"                                      \
                 "@%yoke_test trap;\n" FIRST_GROUP "sub.u32 %yoke_b, 0x80000001, %yoke_count;\n"   \
                 "selp.b32 %yoke_b, %yoke_b, 1, %yoke_test;\n" fence ";\n"                         \
                 "atom.add.u32 %yoke_a, [%yoke_memory+4], %yoke_b;\n"                              \
                 "$yoke_wait:\n"                                                                   \
                 "ld.volatile.u32 %yoke_b, [%yoke_memory+4];\n"                                    \
                 "xor.b32 %yoke_b, %yoke_b, %yoke_a;\n"                                            \
                 "setp.ge.s32 %yoke_test, %yoke_b, 0;\n"                                           \
                 "@%yoke_test bra $yoke_wait;\n" fence ";\n"                                       \
                 "$yoke_met:\n"                                                                    \
                 "}\n"
#define FIRST_ITEM TEST_FOR_FIRST("%tid")
#define FIRST_GROUP TEST_FOR_FIRST("%ctaid")

enum edit {
    KEEP,
    MEET_FIRST,        // Before the barrier's first statement.
    DROP,              // Its addition.
    LOAD_ZERO,         // Its load, so that the spin ends at once.
    BRANCH_IF_ONE,     // Its shortcut, which then counts the whole grid.
    BRANCH_IF_SEVERAL, // The same.
};

struct body {
    const struct ptx_statement *statements;
    size_t count;
    enum edit *edits; // For each statement.
};

static bool same(struct span a, struct span b) {
    return a.length == b.length && a.length > 0 && memcmp(a.start, b.start, a.length) == 0;
}

static bool has_opcode(const struct ptx_statement *statement, const char *const *prefixes) {
    while (*prefixes != NULL && !ptx_starts_with(statement->opcode, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

#define HAS_OPCODE(statement, ...) has_opcode(statement, (const char *const[]){__VA_ARGS__, NULL})

// Whether it changes nothing but registers, and control goes on to the next.
static bool only_computes(const struct ptx_statement *statement) {
    return statement->label.length > 0 ||
           HAS_OPCODE(statement, "mov.", "cvt", "add", "sub", "mul", "mad", "and.", "or.", "xor.",
                      "not.", "shl.", "shr.", "bfi.", "rem.", "setp.", "selp.", "ld.param.");
}

static bool is_group_barrier(const struct ptx_statement *statement) {
    return HAS_OPCODE(statement, "bar.sync", "barrier.sync") && statement->guard.length == 0 &&
           ptx_is(statement->operands[0], "0") && statement->operands[1].length == 0;
}

static bool starts_root_barrier(const struct ptx_statement *statement) {
    return ptx_is(statement->operands[1], "%envreg1");
}

// The count of statements when there is no such label.
static size_t branch_target(const struct body *body, size_t branch) {
    size_t i = 0;
    while (i < body->count &&
           !same(body->statements[i].label, body->statements[branch].operands[0])) {
        i++;
    }
    return i;
}

// What lies between a barrier's first statement and the group barrier that ends it.
struct barrier_parts {
    size_t seen[MAX_BARRIER_STATEMENTS];
    size_t seen_count;
    const struct ptx_statement *addition;
    const struct ptx_statement *load;
    const struct ptx_statement *remainder;
    bool tests_remainder;
    bool has_end;
};

static bool note_part(const struct ptx_statement *statement, struct barrier_parts *parts) {
    const struct span *operands = statement->operands;
    if (ptx_is(statement->opcode, "atom.add.release.gpu.u32") && ptx_is(operands[2], "1") &&
        parts->addition == NULL) {
        parts->addition = statement;
    } else if (ptx_is(statement->opcode, "ld.acquire.gpu.u32") && parts->addition != NULL &&
               parts->load == NULL) {
        parts->load = statement;
    } else if (ptx_is(statement->opcode, "rem.u32") && parts->load != NULL &&
               same(operands[1], parts->load->operands[0])) {
        parts->remainder = statement;
    } else if (HAS_OPCODE(statement, "setp.ne.", "setp.eq.") && parts->remainder != NULL &&
               same(operands[1], parts->remainder->operands[0])) {
        parts->tests_remainder = ptx_is(operands[2], "0");
    } else {
        return only_computes(statement);
    }
    return statement->guard.length == 0;
}

// Follows every path from a statement. False where one has what DPC++'s barrier does not.
static bool collect_parts(const struct body *body, size_t at, struct barrier_parts *parts) {
    while (at < body->count && parts->seen_count < MAX_BARRIER_STATEMENTS) {
        for (size_t i = 0; i < parts->seen_count; i++) {
            if (parts->seen[i] == at) {
                return true;
            }
        }
        parts->seen[parts->seen_count++] = at;
        const struct ptx_statement *statement = &body->statements[at];
        bool is_guarded = statement->guard.length > 0;
        if (is_group_barrier(statement) || (HAS_OPCODE(statement, "trap") && !is_guarded)) {
            parts->has_end |= is_group_barrier(statement);
            return true;
        }
        bool is_branch = HAS_OPCODE(statement, "bra");
        if (is_branch ? is_guarded && !collect_parts(body, at + 1, parts)
                      : !note_part(statement, parts)) {
            return false;
        }
        at = is_branch ? branch_target(body, at) : at + 1;
    }
    return false;
}

static bool plan_barrier(const struct body *body, size_t start) {
    struct barrier_parts parts = {0};
    if (!collect_parts(body, start, &parts) || !parts.tests_remainder || !parts.has_end) {
        return false;
    }
    body->edits[start] = MEET_FIRST;
    body->edits[parts.addition - body->statements] = DROP;
    body->edits[parts.load - body->statements] = LOAD_ZERO;
    return true;
}

// The first statement from `at` on that starts a root barrier or does more than compute, or null.
static const struct ptx_statement *first_action(const struct body *body, size_t at) {
    for (size_t steps = 0; at < body->count && steps < MAX_BARRIER_STATEMENTS; steps++) {
        const struct ptx_statement *statement = &body->statements[at];
        if (HAS_OPCODE(statement, "bra") && statement->guard.length == 0) {
            at = branch_target(body, at);
        } else if (only_computes(statement) && !starts_root_barrier(statement)) {
            at++;
        } else {
            return statement;
        }
    }
    return NULL;
}

struct statement_list ARRAY_OF(const struct ptx_statement *);

// Null when none of them sets the register.
static const struct ptx_statement *find_setter(const struct statement_list *list,
                                               struct span name) {
    ARRAY_FOR_EACH(setter, list) {
        if (same((*setter)->operands[0], name)) {
            return *setter;
        }
    }
    return NULL;
}

// Lists the statements that compute a number of groups, and those that compare one with 1. A copy
// is not followed, since the compiler makes those for variables that change.
static void list_group_counts(const struct body *body, struct statement_list *list) {
    size_t earlier_count;
    do {
        earlier_count = list->count;
        for (size_t i = 0; i < body->count; i++) {
            const struct ptx_statement *statement = &body->statements[i];
            const struct span *operands = statement->operands;
            bool belongs = ptx_starts_with(operands[1], "%nctaid.");
            if (!belongs && find_setter(list, operands[1]) != NULL) {
                belongs =
                    HAS_OPCODE(statement, "cvt.") ||
                    (HAS_OPCODE(statement, "mul.") && find_setter(list, operands[2]) != NULL) ||
                    (HAS_OPCODE(statement, "setp.ne.", "setp.eq.") && ptx_is(operands[2], "1"));
            }
            if (belongs && operands[0].length > 0 && find_setter(list, operands[0]) == NULL) {
                ARRAY_PUSH(list, statement);
            }
        }
    } while (list->count != earlier_count);
}

// SYCL's header branches to a group barrier when there is one group. False where the other way has
// no known barrier. There is none for a GPU before sm_70, or a fence scope other than the device.
static bool plan_shortcut(const struct body *body, size_t branch,
                          const struct ptx_statement *test) {
    bool is_taken_by_one = HAS_OPCODE(test, "setp.eq.") != body->statements[branch].is_negated;
    const struct ptx_statement *taken = first_action(body, branch_target(body, branch));
    const struct ptx_statement *not_taken = first_action(body, branch + 1);
    const struct ptx_statement *by_one = is_taken_by_one ? taken : not_taken;
    const struct ptx_statement *by_several = is_taken_by_one ? not_taken : taken;
    if (by_one == NULL || !is_group_barrier(by_one)) {
        return true; // It is the program's own test.
    }
    if (by_several == NULL || body->edits[by_several - body->statements] != MEET_FIRST) {
        return false;
    }
    body->edits[branch] = is_taken_by_one ? BRANCH_IF_ONE : BRANCH_IF_SEVERAL;
    return true;
}

// False when a barrier stays as it is.
static bool plan_edits(const struct body *body, const struct statement_list *group_counts) {
    bool is_known = true;
    for (size_t i = 0; i < body->count; i++) {
        if (starts_root_barrier(&body->statements[i])) {
            is_known &= plan_barrier(body, i);
        }
    }
    for (size_t i = 0; i < body->count; i++) {
        const struct ptx_statement *statement = &body->statements[i];
        const struct ptx_statement *test =
            HAS_OPCODE(statement, "bra") ? find_setter(group_counts, statement->guard) : NULL;
        if (test != NULL) {
            is_known &= plan_shortcut(body, i, test);
        }
    }
    return is_known;
}

struct rewriting {
    const char *copied; // The original is dealt with up to here.
    struct text *repaired;
};

static void copy_up_to(struct rewriting *rewriting, const char *end) {
    text_append(rewriting->repaired, rewriting->copied, (size_t)(end - rewriting->copied));
    rewriting->copied = end;
}

static void apply_edit(struct rewriting *rewriting, const struct ptx_statement *statement,
                       enum edit edit) {
    struct text *repaired = rewriting->repaired;
    copy_up_to(rewriting, statement->whole.start);
    if (edit == MEET_FIRST) {
        text_add(repaired, MEET_OTHER_GROUPS("membar.gl"));
        return;
    }
    rewriting->copied += statement->whole.length;
    if (edit == LOAD_ZERO) {
        text_format(repaired, "mov.u32 %.*s, 0;", SPAN_FORMAT(statement->operands[0]));
    } else if (edit != DROP) {
        text_format(repaired, "%ssetp.%s.u32 %%yoke_test, %%yoke_count, 1;\n", COUNT_GROUPS,
                    edit == BRANCH_IF_ONE ? "eq" : "ne");
        text_format(repaired, "@%%yoke_test bra %.*s;\n}", SPAN_FORMAT(statement->operands[0]));
    }
}

// Without inlining, the header's two functions are still there, and their names tell what they are.
static bool is_barrier_function(const struct ptx_function *function) {
    struct span name = function->name;
    return (ptx_starts_with(name, "_ZN4sycl3_V113group_barrierILi") ||
            ptx_starts_with(name, "_ZN4sycl3_V16detail5spirv14ControlBarrierI")) &&
           ptx_contains(name, "3ext6oneapi12experimental10root_groupI");
}

// Reading all of a body is slow, and most have no use for it.
static bool may_test_for_one(struct span body) {
    static const char opcode[] = "setp.";
    const char *end = body.start + body.length;
    for (const char *text = body.start;
         text < end && (text = memmem(text, (size_t)(end - text), opcode, strlen(opcode)));) {
        const char *ahead = text;
        struct span token = ptx_take_token(&ahead);
        bool is_equality = ptx_starts_with(token, "setp.eq.") || ptx_starts_with(token, "setp.ne.");
        while (is_equality && token.start < end && !ptx_is(token, ";")) {
            token = ptx_take_token(&ahead);
            if (ptx_is(token, "1")) {
                return true;
            }
        }
        text += strlen(opcode);
    }
    return false;
}

static ur_result_t repair_function(const struct ptx_function *function, struct rewriting *rewriting,
                                   bool *is_faulty) {
    bool is_replaced = is_barrier_function(function);
    if (is_replaced) {
        // The fence's scope is one of its arguments, so it gets the widest.
        copy_up_to(rewriting, function->body.start);
        text_add(rewriting->repaired, "\n" MEET_OTHER_GROUPS("membar.sys") "barrier.sync 0;\nret;");
    }
    if (!ptx_contains(function->body, "%envreg1") &&
        !(ptx_contains(function->body, "%nctaid") && ptx_contains(function->body, ".sync") &&
          may_test_for_one(function->body))) {
        return UR_RESULT_SUCCESS;
    }
    SCOPED_ARRAY struct ptx_statements statements = {0};
    SCOPED_ARRAY struct statement_list group_counts = {0};
    ptx_read_statements(function->body, &statements);
    struct body body = {statements.items, statements.count, NULL};
    body.edits = calloc(body.count + 1, sizeof *body.edits);
    list_group_counts(&body, &group_counts);
    bool has_memory = body.edits != NULL && !statements.failed && !group_counts.failed;
    *is_faulty = has_memory && !plan_edits(&body, &group_counts) && !is_replaced;
    for (size_t i = 0; has_memory && i < body.count; i++) {
        if (body.edits[i] != KEEP) {
            apply_edit(rewriting, &body.statements[i], body.edits[i]);
        }
    }
    free(body.edits);
    return has_memory ? UR_RESULT_SUCCESS : fail_out_of_memory();
}

struct checked_function {
    struct ptx_function function;
    bool is_faulty;
};

struct checked_functions ARRAY_OF(struct checked_function);

static ur_result_t repair_unit(struct ptx_unit *unit, struct checked_functions *checked) {
    const char *text = text_string(&unit->original);
    struct rewriting rewriting = {text, &unit->repaired};
    for (struct checked_function next = {0}; ptx_take_function(&text, &next.function);
         next.is_faulty = false) {
        TRY(repair_function(&next.function, &rewriting, &next.is_faulty));
        ARRAY_PUSH(checked, next);
    }
    if (unit->repaired.size > 0) {
        text_add(&unit->repaired, rewriting.copied);
    }
    return unit->repaired.failed || checked->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}

// A call through a pointer, which has a prototype, may reach any function.
static void mark_callers(const struct checked_functions *checked, struct span callee) {
    ARRAY_FOR_EACH(caller, checked) {
        struct span body = caller->function.body;
        if (!caller->is_faulty && (memmem(body.start, body.length, callee.start, callee.length) ||
                                   ptx_contains(body, ".callprototype"))) {
            caller->is_faulty = true;
            if (!caller->function.is_kernel) {
                mark_callers(checked, caller->function.name);
            }
        }
    }
}

ur_result_t root_barrier_repair(struct ptx_unit *units, size_t count, struct text *faulty) {
    SCOPED_ARRAY struct checked_functions checked = {0};
    for (size_t i = 0; i < count; i++) {
        TRY(repair_unit(&units[i], &checked));
    }
    ARRAY_FOR_EACH(one, &checked) {
        if (one->is_faulty && !one->function.is_kernel) {
            mark_callers(&checked, one->function.name);
        }
    }
    ARRAY_FOR_EACH(one, &checked) {
        if (one->is_faulty && one->function.is_kernel) {
            text_format(faulty, "%.*s;", SPAN_FORMAT(one->function.name));
        }
    }
    return faulty->failed ? fail_out_of_memory() : UR_RESULT_SUCCESS;
}
