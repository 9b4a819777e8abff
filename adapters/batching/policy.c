#include "adapters/batching/policy.h"

#include "util/neighbours.h"
#include "util/settings.h"
#include "util/span.h"

static enum batching read_setting(void) {
    struct span text = span_of(setting_text(SETTING_YOKE_BATCH));
    bool is_on;
    if (span_to_boolean(text, &is_on)) {
        return is_on ? BATCHING_ALWAYS : BATCHING_OFF;
    }
    if (!span_is(text, "auto")) {
        setting_complain(SETTING_YOKE_BATCH,
                         "\"%.*s\" is not auto, on or off; using the default, auto",
                         SPAN_FORMAT(text));
    }
    return BATCHING_WHERE_FASTER;
}

enum batching batching_of(ur_queue_flags_t flags) {
    // A client orders its own work with the default stream's, unseen.
    if (flags & (UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE | UR_QUEUE_FLAG_USE_DEFAULT_STREAM |
                 UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM)) {
        return BATCHING_OFF;
    }
    return flags & UR_QUEUE_FLAG_SUBMISSION_BATCHED ? BATCHING_ALWAYS : read_setting();
}

enum outlook hold_policy_add(struct hold_policy *policy, uint64_t token, bool continues,
                             bool follows_wait) {
    // A neighbour that waits for the device expects every command to have reached the driver.
    if (neighbours_are_known()) {
        return STEP_IS_UNFORESEEN;
    }
    bool may_hold = policy->batching == BATCHING_ALWAYS ||
                    trials_add(&policy->trials, token, continues, follows_wait);
    enum outlook outlook = loop_finder_add(&policy->finder, token, continues && !follows_wait);
    if (policy->finder.current.count == 1) {
        policy->holds_piece = may_hold;
    }
    if (outlook == STEP_IS_UNFORESEEN || !policy->holds_piece || neighbours_are_present()) {
        return STEP_IS_UNFORESEEN;
    }
    policy->trials.has_held = true;
    return outlook;
}

void hold_policy_note(struct hold_policy *policy, enum hold_outcome outcome) {
    policy->trials.is_atypical |= outcome == HOLD_HAS_BUILT;
    if (outcome >= HOLD_WAS_LATE) {
        // Late once, a loop may just have ended, or its thread may have lost its core.
        loop_finder_distrust(&policy->finder, outcome == HOLD_WAS_USELESS || !policy->was_timely);
    }
    policy->was_timely = outcome != HOLD_WAS_LATE;
}

void hold_policy_deinit(struct hold_policy *policy) {
    loop_finder_deinit(&policy->finder);
}
