#include "util/descriptor.h"

#include "util/mutex.h"
#include "util/numbers.h"

#include <sys/stat.h>
#include <unistd.h>

// A loan gets a number that new files are the last to take. If it still names the same file
// afterwards, the driver has left it open.
#define LOWEST_LENT 512

// All that one driver exports may have one inode, so another loan must not take the number.
static struct mutex loan_lock;

ur_result_t descriptor_lend(int descriptor, int *lent) {
    int lowest = (int)size_min(LOWEST_LENT, (size_t)sysconf(_SC_OPEN_MAX) / 2);
    mutex_lock(&loan_lock);
    ur_result_t result = descriptor_duplicate(descriptor, lowest, lent);
    if (result != UR_RESULT_SUCCESS) {
        mutex_unlock(&loan_lock);
    }
    return result;
}

void descriptor_end_loan(int descriptor, int lent, bool is_kept) {
    struct stat own;
    struct stat found;
    if (!is_kept && fstat(descriptor, &own) == 0 && fstat(lent, &found) == 0 &&
        own.st_dev == found.st_dev && own.st_ino == found.st_ino) {
        close(lent);
    }
    mutex_unlock(&loan_lock);
}
