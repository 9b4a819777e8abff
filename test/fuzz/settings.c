// The input is the value of a variable: a selector, a number, a size, a switch, a log or a trace.
#include "util/settings.h"
#include "test/fuzz/target.h"
#include "util/error.h"
#include "util/log.h"
#include "util/selector.h"
#include "util/trace_request.h"

#include <ctype.h>
#include <unistd.h>

// setenv would keep every value for good.
static char variable[1 << 15];

// A log may name a file. Names lose their slashes, and no file can be made in a removed folder.
int LLVMFuzzerInitialize(int *argument_count, char ***arguments) {
    (void)argument_count, (void)arguments;
    char folder[] = P_tmpdir "/yoke-fuzz-XXXXXX";
    MUST(mkdtemp(folder) && chdir(folder) == 0 && rmdir(folder) == 0);
    return 0;
}

static enum setting set(enum setting setting, const char *value) {
    static char *environment[] = {variable, NULL};
    snprintf(variable, sizeof variable, "%s=%s", setting_describe(setting)->name, value);
    environ = environment;
    return setting;
}

static void check_selector(const char *text, const char *shouted) {
    static struct selector selector;
    static struct selector other;
    ur_result_t result = selector_parse(text, &selector);
    MUST(selector_parse(shouted, &other) == result);
    if (result != UR_RESULT_SUCCESS) {
        MUST(strstr(error_last()->message, "ONEAPI_DEVICE_SELECTOR"));
        return;
    }
    for (uint32_t i = 0; i < 24; i++) {
        struct device_position position = {i % 2 ? UR_BACKEND_CUDA : UR_BACKEND_OPENCL,
                                           i / 2 % 2 ? UR_DEVICE_TYPE_GPU : UR_DEVICE_TYPE_CPU,
                                           i / 12,
                                           1 + i % SELECTOR_MAX_DEPTH,
                                           {i / 4 % 2, 1, 0}};
        bool is_taken = selector_takes(&selector, &position);
        MUST(is_taken == selector_takes(&other, &position));
        MUST(!is_taken || selector_may_take(&selector, position.backend));
        MUST(position.depth < SELECTOR_MAX_DEPTH || !selector_looks_inside(&selector, &position));
    }
}

struct meaning {
    uint64_t size;
    uint64_t number;
    bool is_on;
    ur_logger_level_t level;
    enum trace_mode mode;
};

static struct meaning meaning_of(const char *text) {
    struct meaning meaning = {0};
    meaning.size = setting_number(set(SETTING_YOKE_MEMORY_CACHE, text));
    meaning.number = setting_number(set(SETTING_YOKE_HOST_THREADS, text));
    meaning.is_on = setting_boolean(set(SETTING_YOKE_VALIDATE, text));

    struct log_output output = {0};
    log_output_open(&output, set(SETTING_UR_LOG_LOADER, text));
    MUST(output.level <= UR_LOGGER_LEVEL_QUIET);
    MUST(output.stream == stdout || output.stream == stderr);
    meaning.level = output.level;

    struct trace_request request;
    if (trace_request_parse(text, &request)) {
        MUST(request.file.start >= text &&
             request.file.start + request.file.length <= text + strlen(text));
        meaning.mode = request.mode;
    }
    return meaning;
}

// Neither letter case nor a space before the value changes what it means.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= SELECTOR_MAX_LENGTH) {
        return 0;
    }
    char *text = terminated_copy(data, size);
    char *shouted = calloc(size + 2, 1);
    MUST(shouted);
    shouted[0] = ' ';
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(text[i] == '/' ? '_' : text[i]);
        shouted[i + 1] = (char)toupper((unsigned char)text[i]);
    }
    check_selector(text, shouted);

    char **environment = environ;
    struct meaning plain = meaning_of(text);
    struct meaning loud = meaning_of(shouted);
    environ = environment;
    MUST(plain.size == loud.size && plain.number == loud.number && plain.is_on == loud.is_on);
    MUST(plain.level == loud.level && plain.mode == loud.mode);
    free(shouted);
    free(text);
    return 0;
}
