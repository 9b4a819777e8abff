// A thread's current device, which Yoke shares with the program and its other libraries.
#include "adapters/stream/binding.h"
#include "adapters/stream/status.h"
#include "util/neighbours.h"

atomic_bool backend_threads_need_restoring;

// The words are those of binding_prepare.
struct thread_state {
    const struct backend_device *active; // The last one that was activated.
    bool is_current;                     // It was left current.
    uintptr_t own_word; // What Yoke made current. Any other is the program's choice.
    bool has_chosen;    // The call has displaced such a choice, which is the next.
    uintptr_t chosen_word;
};

static _Thread_local struct thread_state thread;

int device_check(struct backend_device *device) {
    if (!atomic_load_explicit(&device->was_reset, memory_order_relaxed)) {
        if (!binding_was_reset(device)) {
            return DRIVER_SUCCESS;
        }
        device->fault = DRIVER_CONTEXT_DESTROYED;
        device->was_reset = true;
    }
    return DRIVER_CONTEXT_DESTROYED;
}

bool device_active_was_reset(void) {
    return thread.active != NULL && thread.active->was_reset;
}

__attribute__((cold)) static int switch_device(uintptr_t current, uintptr_t wanted) {
    if (!thread.has_chosen && current != thread.own_word && (current != 0 || binding.has_word_0)) {
        thread.chosen_word = current;
        thread.has_chosen = true;
        backend_threads_need_restoring = true;
    }
    if (!thread.has_chosen) {
        thread.own_word = wanted;
    }
    return binding_set_current(wanted);
}

__attribute__((noinline)) static int make_current(struct backend_device *device) {
    uintptr_t wanted;
    uintptr_t current;
    thread.active = device;
    int status = device_check(device);
    if (status == DRIVER_SUCCESS) {
        status = binding_prepare(device, &wanted);
    }
    if (status == DRIVER_SUCCESS) {
        status = binding_get_current(&current);
    }
    if (status == DRIVER_SUCCESS && current != wanted) {
        status = switch_device(current, wanted);
    }
    thread.is_current = status == DRIVER_SUCCESS;
    return status;
}

// Other code in the process changes the current device too, so only the driver knows which it is.
int device_activate(struct backend_device *device) {
    return thread.active == device && thread.is_current && binding_is_current_and_whole(device)
               ? DRIVER_SUCCESS
               : make_current(device);
}

ur_result_t device_enter(struct backend_device *device) {
    int status = atomic_load_explicit(&device->fault, memory_order_relaxed);
    if (status == DRIVER_SUCCESS) {
        status = device_activate(device);
    }
    return driver_result(device, status, "using the device");
}

ur_result_t backend_thread_use(struct backend_device *device) {
    bool is_current = thread.active == device && thread.is_current && !neighbours_are_known();
    return is_current && device->fault == DRIVER_SUCCESS ? UR_RESULT_SUCCESS : device_enter(device);
}

void backend_thread_restore(void) {
    if (thread.has_chosen) {
        thread.has_chosen = false;
        thread.is_current = false;
        binding_set_current(thread.chosen_word);
    }
}

// Calls from within the function take the device for the program's choice, and so leave it current.
ur_result_t backend_thread_call(struct backend_device *device,
                                ur_exp_enqueue_native_command_function_t function,
                                ur_queue_handle_t queue, void *data) {
    TRY(device_enter(device));
    struct thread_state outer = thread;
    thread.has_chosen = false;
    thread.own_word = UINTPTR_MAX;
    function(queue, data);
    thread = outer;
    thread.is_current = false;
    return UR_RESULT_SUCCESS;
}
