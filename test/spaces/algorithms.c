#include "test/spaces/harness.h"

int main(void) {
    return run_scan_tests() + run_compaction_tests() + run_sort_tests() + run_reduction_tests() +
               run_team_tests() >
           0;
}
