// The benchmarks' arithmetic and their files.
#include "test/unit/harness.h"

#include "tools/bench/rounds.h"
#include "tools/bench/table.h"

#include <math.h>
#include <stdlib.h>

static ur_result_t take_next_time(void *state, double *seconds) {
    const double **next = state;
    *seconds = *(*next)++;
    return UR_RESULT_SUCCESS;
}

UNIT_TEST(a_ratio_compares_times_of_one_round_and_leaves_out_the_warm_up) {
    const double *baseline = (const double[]){1000, 1, 8, 4};
    const double *other = (const double[]){1, 3, 16, 2};
    struct timed_case cases[] = {{.take_turn = take_next_time, .state = &baseline},
                                 {.take_turn = take_next_time, .state = &other}};
    assert_int_equal(rounds_run(cases, 2, 3), UR_RESULT_SUCCESS);
    assert_true(cases[0].median == 4 && cases[0].ratio == 1);
    assert_true(cases[1].median == 3 && cases[1].ratio == 2);
}

UNIT_TEST(text_stays_text_in_a_csv_file) {
    struct table table = {.columns = (const char *[]){"name", "time"}, .column_count = 2};
    table_add_text(&table, "=1+1, \"so\"");
    table_add_number(&table, -1.5, 1);
    table_add_text(&table, "");
    table_add_number(&table, NAN, 1);
    char *csv;
    size_t size;
    FILE *stream = open_memstream(&csv, &size);
    assert_true(table_print_csv(&table, stream));
    fclose(stream);
    assert_string_equal(csv, "name,time\n\"'=1+1, \"\"so\"\"\",-1.5\n\"\",\n");
    free(csv);
    table_deinit(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ratio_compares_times_of_one_round_and_leaves_out_the_warm_up),
        cmocka_unit_test(text_stays_text_in_a_csv_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
