// What is listed beside a bad driver, with it alone, and with no driver:
// platforms_test beside|alone|none BAD_DRIVER. OCL_ICD_VENDORS names a good driver's .icd file.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yoke/extensions.h>

#include <cmocka.h>

static ur_adapter_handle_t adapter;
static uint32_t platform_count;
static char reason[1024];

static int start(void **state) {
    (void)state;
    return urLoaderInit(0, NULL) || urAdapterGet(1, &adapter, NULL) ||
           urPlatformGet(adapter, 0, NULL, &platform_count) ||
           urAdapterGetInfo(adapter, YOKE_ADAPTER_INFO_ABSENCE_REASON, sizeof(reason), reason,
                            NULL);
}

static int stop(void **state) {
    (void)state;
    return urAdapterRelease(adapter) || urLoaderTearDown();
}

static void beside(void **state) {
    (void)state;
    assert_int_equal(platform_count, 1);
    assert_string_equal(reason, "");
}

static void alone(void **state) {
    (void)state;
    assert_int_equal(platform_count, 0);
    assert_non_null(strstr(reason, "\"OpenCL 1.2\""));
    assert_non_null(strstr(reason, "no shared virtual memory"));
    assert_non_null(strstr(reason, "Failing is skipped: clGetDeviceIDs gave CL_OUT_OF_RESOURCES"));
    assert_non_null(strstr(reason, "Empty is skipped: it has no device"));
}

static void none(void **state) {
    (void)state;
    assert_int_equal(platform_count, 0);
    assert_non_null(strstr(reason, "pocl-opencl-icd"));
}

int main(int count, char **arguments) {
    char folder[] = P_tmpdir "/yoke-vendors-XXXXXX";
    const char *good_driver = getenv("OCL_ICD_VENDORS");
    if (count != 3 || !good_driver || !mkdtemp(folder) || chdir(folder) != 0) {
        return 2;
    }
    const char *scene = arguments[1];
    FILE *file = fopen(strcmp(scene, "none") == 0 ? "bad.off" : "bad.icd", "w");
    if (!file || fprintf(file, "%s\n", arguments[2]) < 0 || fclose(file) != 0 ||
        (strcmp(scene, "beside") == 0 && symlink(good_driver, "good.icd") != 0)) {
        return 2;
    }
    setenv("OCL_ICD_VENDORS", folder, 1);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beside),
        cmocka_unit_test(alone),
        cmocka_unit_test(none),
    };
    cmocka_set_test_filter(scene);
    int failures = cmocka_run_group_tests(tests, start, stop);
    unlink("bad.off");
    unlink("bad.icd");
    unlink("good.icd");
    rmdir(folder);
    return failures;
}
