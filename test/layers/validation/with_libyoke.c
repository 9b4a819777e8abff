// Leaves a place open, with a kernel and a reduction's memory. With an argument it also leaks.
#include <yoke/yoke.h>

int main(int count, char **arguments) {
    (void)arguments;
    double sum = 0;
    return yoke_enter(yoke_open(NULL)) || yoke_for_each((i, 10), (YOKE_SUM(sum)), sum += i) ||
           (count > 1 && !yoke_alloc(YOKE_DEVICE, 100));
}
