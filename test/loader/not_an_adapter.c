// A client of the loader, through which dlsym finds every getter.
#include <ur_api.h>

UR_DLLEXPORT ur_result_t client_start(void);

ur_result_t client_start(void) {
    return urLoaderInit(0, NULL);
}
