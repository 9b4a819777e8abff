// The layers' interface, with two layers that note what happens to them.
#include "test/loader/fixture.h"

#include "loader/layer.h"
#include "util/error.h"
#include "util/text.h"

static struct text events;
static bool outer_fails;

#define DEFINE_LAYER(name, fails, ...)                                                             \
    static const struct api_table *name##_next;                                                    \
    static struct api_table name##_table;                                                          \
    static ur_result_t name##_finish(ur_queue_handle_t queue) {                                    \
        text_add(&events, #name " ");                                                              \
        return name##_next->Queue.pfnFinish(queue);                                                \
    }                                                                                              \
    static ur_result_t name##_start(const struct layer_request *request,                           \
                                    const struct api_table *next,                                  \
                                    const struct api_table **table) {                              \
        if (fails) {                                                                               \
            return fail_out_of_memory();                                                           \
        }                                                                                          \
        if (request->names) {                                                                      \
            note_start(#name, request);                                                            \
            name##_next = next;                                                                    \
            name##_table = *next;                                                                  \
            name##_table.Queue.pfnFinish = name##_finish;                                          \
            *table = &name##_table;                                                                \
        }                                                                                          \
        return UR_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    static void name##_stop(void) {                                                                \
        text_add(&events, "-" #name " ");                                                          \
    }                                                                                              \
    static const struct layer name = {.names = (const char *const[]){__VA_ARGS__, NULL},           \
                                      .start = name##_start,                                       \
                                      .stop = name##_stop}

static void note_start(const char *name, const struct layer_request *request) {
    const char *place = request->code_location
                            ? request->code_location(request->code_location_data).functionName
                            : "";
    text_format(&events, "+%s%u%s ", name, request->names, place);
}

DEFINE_LAYER(outer, outer_fails, "UR_LAYER_OUTER");
DEFINE_LAYER(inner, false, "UR_LAYER_FIRST", "UR_LAYER_SECOND");

const struct layer *const layer_list[] = {&outer, &inner, NULL};

static void expect_events(const char *expected) {
    assert_string_equal(text_string(&events), expected);
    text_deinit(&events);
}

static void run(ur_loader_config_handle_t config, const char *expected) {
    struct fixture fixture = fixture_open(config);
    assert_refused(urQueueFinish(NULL), INVALID_NULL_HANDLE);
    fixture_close(&fixture);
    assert_refused(urQueueFinish(NULL), UNINITIALIZED);
    expect_events(expected);
}

UNIT_TEST(the_variable_switches_layers_on) {
    setenv("UR_ENABLE_LAYERS", " ur_layer_second, outer;", 1);
    run(NULL, "+inner2 +outer1 outer inner -outer -inner ");
    setenv("UR_ENABLE_LAYERS", "UR_LAYER_OUTER", 1);
    run(NULL, "+outer1 outer -outer ");
    unsetenv("UR_ENABLE_LAYERS");
    run(NULL, "");
}

static ur_code_location_t locate(void *name) {
    return (ur_code_location_t){.functionName = name};
}

UNIT_TEST(only_the_first_config_applies) {
    ur_loader_config_handle_t config;
    char names[64];
    assert_success(urLoaderConfigCreate(&config));
    assert_success(urLoaderConfigGetInfo(config, UR_LOADER_CONFIG_INFO_AVAILABLE_LAYERS,
                                         sizeof names, names, NULL));
    assert_string_equal(names, "UR_LAYER_OUTER;UR_LAYER_FIRST;UR_LAYER_SECOND");
    assert_success(urLoaderConfigEnableLayer(config, "UR_LAYER_FIRST"));
    assert_success(urLoaderConfigSetCodeLocationCallback(config, locate, "@main"));
    run(config, "+inner1@main inner -inner ");

    assert_success(urLoaderInit(0, NULL));
    assert_success(urLoaderInit(0, config));
    assert_success(urLoaderTearDown());
    assert_success(urLoaderTearDown());
    expect_events("");
    assert_success(urLoaderConfigRelease(config));
}

UNIT_TEST(a_failed_start_undoes_the_others) {
    setenv("UR_ENABLE_LAYERS", "first", 1);
    outer_fails = true;
    assert_refused(urLoaderInit(0, NULL), OUT_OF_HOST_MEMORY);
    expect_events("+inner1 -inner ");
    assert_refused(urLoaderTearDown(), UNINITIALIZED);
    outer_fails = false;
    run(NULL, "+inner1 inner -inner ");
    unsetenv("UR_ENABLE_LAYERS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_variable_switches_layers_on),
        cmocka_unit_test(only_the_first_config_applies),
        cmocka_unit_test(a_failed_start_undoes_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
