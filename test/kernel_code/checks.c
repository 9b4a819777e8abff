// printf and assert in kernels, and with YOKE_DEBUG set, views' indices.
#undef NDEBUG
#include "expect.h"

#include <assert.h>
#include <inttypes.h>
#include <unistd.h>

static bool is_blamed(int line) {
    char place[32];
    snprintf(place, sizeof place, "checks.c:%d: ", line);
    return strstr(yoke_error(), place);
}

static void printing(void) {
    char printed[256] = "";
    FILE *file = must(tmpfile());
    int own = dup(STDOUT_FILENO);
    fflush(stdout);
    dup2(fileno(file), STDOUT_FILENO);
    size_t size = (size_t)1 << 40;
    float real = 0.25F;
    yoke_status_t status = yoke_for_each((i, 7, 8), (size, real), {
        printf("%d %lld %zu %5.2f 100%%z %s %" PRId64 " %td\n", (int)i, -3LL * (long long)size,
               size, real, "%zu", i, (ptrdiff_t)-1);
    });
    status = status == YOKE_OK ? yoke_wait() : status;
    fflush(stdout);
    dup2(own, STDOUT_FILENO);
    close(own);
    EXPECT_OK(status);
    EXPECT(pread(fileno(file), printed, sizeof printed - 1, 0) > 0);
    note(strcmp(printed, "7 -3298534883328 1099511627776  0.25 100%z %zu 7 -1\n") == 0 ||
             only_builds(),
         printed, __LINE__);
    fclose(file);
}

// clang-format off
static const int line_of_helpers = __LINE__ + 1;
YOKE_SOURCE(helpers,
    YOKE_FUNCTION int fetch(YOKE_GLOBAL const int *cells, int64_t at);
    YOKE_FUNCTION void never(void) { assert(false); }
    YOKE_FUNCTION int through(YOKE_GLOBAL const int *cells, int64_t at) { return fetch(cells, at); }
    YOKE_FUNCTION int fetch(YOKE_GLOBAL const int *cells, int64_t at) {
        assert(at < 100);
        return cells[at];
    }
    YOKE_GROUP_KERNEL(swap, (int, limit), (YOKE_GLOBAL int *, cells)) {
        YOKE_LOCAL_ARRAY(int, ids, 4);
        int me = (int)yoke_local_id(0);
        assert(me < limit);
        ids[me] = me;
        yoke_group_barrier();
        cells[me] = ids[3 - me];
    }
    YOKE_FUNCTION float below(YOKE_GLOBAL const float *v, yoke_shape_t v_shape, int64_t j) {
        return yoke_at(v, 0, j - 1);
    }
);
// clang-format on

static yoke_status_t count_below(int64_t half, int64_t *count) {
    int64_t sum = 0;
    yoke_status_t status = yoke_for_each((i, 1000), (half, YOKE_SUM(sum)), {
        sum++;
        assert(i < half && "in range");
    });
    *count = sum;
    return status;
}
static const int line_of_count = __LINE__ - 5;

static void asserting(int *cells) {
    int64_t count = 0;
    EXPECT_ERROR("assert(i < half && \"in range\") failed", count_below(999, &count));
    EXPECT(is_blamed(line_of_count));
    EXPECT_OK(count_below(1000, &count));
    EXPECT(count == 1000);

    // The access after a failed assert would end the process, or lose the device.
    int64_t far = (int64_t)1 << 44;
    EXPECT_ERROR("assert(far < 100) failed",
                 yoke_for_each((i, 64), (cells, far), assert(far < 100); cells[far] = 1));
    EXPECT_ERROR("assert(at < 100) failed",
                 yoke_for_each((i, 64), (helpers, cells, far), cells[i] = through(cells, far)));
    EXPECT(is_blamed(line_of_helpers + 5));
    EXPECT_ERROR("assert(false)", yoke_for_each((i, 9), (helpers), if (i == 8) never()));

    int first = 0;
    EXPECT_ERROR("assert(me < limit)", yoke_launch(helpers, swap, (4), (4), (3, cells)));
    EXPECT_ERROR("far is one too many", yoke_launch(helpers, swap, (4), (4), (4, cells, far)));
    EXPECT_OK(yoke_launch(helpers, swap, (4), (4), (4, cells)));
    EXPECT(!yoke_copy(&first, cells, sizeof first) && first == 3);
}

static yoke_status_t with_source(const char *text) {
    const yoke_source_t source = {text, "text", 1};
    return yoke_for_each((i, 3), (source), CHECK(i < 2));
}

static void asserting_through_macros(void) {
    EXPECT_ERROR("assert(i < 2)", with_source("#define CHECK(x) assert(x)"));
    EXPECT_ERROR("text:2: assert(x)",
                 with_source("#define MUST(x) (assert(x), 1)\n"
                             "YOKE_FUNCTION int CHECK(bool x) { return MUST(x); }"));
    EXPECT_OK(with_source("#define NDEBUG\n#define CHECK(x) assert(undeclared)"));
    EXPECT_OK(with_source("#if 1\n#define NDEBUG 1\n#endif\n#define CHECK(x) assert(undeclared)"));
    EXPECT_ERROR("assert(i < 2)",
                 with_source("#if 0\n#define NDEBUG\n#endif\n#define CHECK(x) assert(x)"));
    EXPECT_OK(with_source("#define assert(x) (void)(x)\n#define CHECK(x) assert(x)"));
}

static yoke_status_t store(yoke_view_t local, int64_t x, int64_t y, int64_t z) {
    return yoke_for_each((i, 1), (YOKE_VIEW(float, local), x, y, z), yoke_at(local, x, y, z) = 5);
}
static const int line_of_store = __LINE__ - 2;

static void indexing(void) {
    yoke_block_t block;
    yoke_view_t part;
    float sum = 0;
    EXPECT_OK(yoke_block_create(&block, YOKE_DEVICE, float, 10, 6, 2));
    EXPECT_OK(yoke_view_slice(&part, block.view, 0, 2, 5));
    EXPECT_ERROR("index 3 is outside local, whose extent in dimension 0 is 3",
                 store(part, 3, 0, 0));
    EXPECT(is_blamed(line_of_store));
    EXPECT_ERROR("index -1 is outside local, whose extent in dimension 1 is 6",
                 store(part, 0, -1, 1));
    EXPECT_ERROR("dimension 2 is 2", store(part, 0, 0, (int64_t)1 << 40));
    EXPECT_OK(store(part, 2, 5, 1));
    EXPECT_OK(yoke_for_each((i, 120), (YOKE_VIEW(const float, block), YOKE_SUM(sum)),
                            sum += (float)i * yoke_at(block, i % 10, i / 10 % 6, i / 60)));
    EXPECT(sum == 5 * 114);
    EXPECT_ERROR("index -1 is outside v",
                 yoke_for_each((j, 6), (helpers, YOKE_VIEW(const float, block), YOKE_SUM(sum)),
                               sum += below(block, block_shape, j)));
    EXPECT(is_blamed(line_of_helpers + 17));
    EXPECT_OK(yoke_block_destroy(&block));
}

static void freeing_in_the_host(size_t count) {
    // A rig has no adapter for the host.
    if (only_builds()) {
        return;
    }
    EXPECT_OK(yoke_enter(yoke_host()));
    int *stale = must(yoke_alloc(YOKE_HERE, count * sizeof *stale));
    EXPECT_OK(yoke_free(stale));
    EXPECT_ERROR("it has been freed", yoke_for_each((i, 1), (stale), stale[i] = 1));
    EXPECT(strstr(yoke_error(), "stale (") != NULL);
    int *fresh = must(yoke_calloc(YOKE_HERE, count, sizeof *fresh));
    EXPECT_OK(yoke_for_each((i, 1), (fresh), fresh[i]++) || yoke_wait());
    EXPECT(fresh[0] == 1);
    EXPECT_OK(yoke_free(fresh) || yoke_leave());
}

int main(void) {
    enter_best();
    int *cells = must(yoke_calloc(YOKE_DEVICE, 100, sizeof *cells));
    printing();
    asserting(cells);
    asserting_through_macros();
    if (getenv("YOKE_DEBUG")) {
        indexing();
    }
    freeing_in_the_host(100);
    freeing_in_the_host((size_t)9 << 20);
    EXPECT_OK(yoke_free(cells));
    return conclude();
}
