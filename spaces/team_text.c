#include "spaces/team_text.h"

static const char shared[] =
    "#define yoke_team_member() ((int32_t)YOKE_MEMBER)\n"
    "#define yoke_team_size() ((int32_t)YOKE_MEMBERS)\n"
    "#define yoke_team_for(j, first, end) for (int64_t j = (int64_t)(first) + YOKE_MEMBER, "
    "yoke_end_of_##j = (int64_t)(end); j < yoke_end_of_##j; j += YOKE_MEMBERS)\n"
    "#define yoke_team_sum(x) YOKE_TEAM_FOLD(x, YOKE_ADD)\n"
    "#define yoke_team_min(x) YOKE_TEAM_FOLD(x, YOKE_LEAST)\n"
    "#define yoke_team_max(x) YOKE_TEAM_FOLD(x, YOKE_MOST)\n";

// A team of one has nothing to fold, but refuses what a larger one would.
static const char on_cpu[] = "#define yoke_team_barrier() do { } while (0)\n"
                             "#define YOKE_TEAM_FOLD(x, combine) do { (x) = (x) * 1; } while (0)\n";

// The product's type has no address space. The last barrier frees the cells for the next fold.
static const char on_gpu[] =
    "#ifdef __cplusplus\n"
    "#define YOKE_TYPE_OF(x) decltype((x) * 1)\n"
    "#else\n"
    "#define YOKE_TYPE_OF(x) __typeof__((x) * 1)\n"
    "#endif\n"
    "#define yoke_team_barrier() yoke_group_barrier()\n"
    "#define YOKE_TEAM_FOLD(x, combine) do { "
    "YOKE_LOCAL YOKE_TYPE_OF(x) *yoke_parts = (YOKE_LOCAL YOKE_TYPE_OF(x) *)yoke_cells; "
    "yoke_parts[YOKE_MEMBER] = (x); "
    "YOKE_IN_HALVES(yoke_parts[YOKE_MEMBER] = "
    "combine(yoke_parts[YOKE_MEMBER], yoke_parts[yoke_mate], 0)) "
    "yoke_group_barrier(); (x) = yoke_parts[0]; yoke_group_barrier(); } while (0)\n";

void team_text_define(FILE *out, bool for_cpu) {
    fputs(shared, out);
    fputs(for_cpu ? on_cpu : on_gpu, out);
}
