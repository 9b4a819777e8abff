// Errors. A function that fails returns a status other than YOKE_OK, or null where it returns a
// pointer, and records the cause for the calling thread. Success leaves the record alone.
#ifndef YOKE_STATUS_H
#define YOKE_STATUS_H

#include <stdbool.h>
#include <ur_api.h>

#ifdef __cplusplus
extern "C" {
#endif

// What most calls return: YOKE_OK, or an error code of the Unified Runtime.
typedef ur_result_t yoke_status_t;
#define YOKE_OK UR_RESULT_SUCCESS

// Gives the status of the thread's last failure, or YOKE_OK.
yoke_status_t yoke_error_status(void);
// Gives the cause of the thread's last failure, or "". The text is the library's, and is valid
// until the thread's next call to it.
const char *yoke_error(void);

#ifdef __cplusplus
}
#endif
#endif
