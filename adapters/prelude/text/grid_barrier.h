// The device-wide barrier of GPUs, over the frame's memory.

// The arrivals of one round add up to exactly 2^31. So the top bit flips when the last group comes,
// and the other bits are zero again: nobody has to reset the word, in this launch or for the next.
YOKE_FUNCTION void yoke_meet_other_groups(unsigned long address) {
    YOKE_TARGET_GROUP_BARRIER();
    uint32_t groups = (uint32_t)(yoke_group_count(0) * yoke_group_count(1) * yoke_group_count(2));
    if (groups == 1) {
        return;
    }
    if ((yoke_local_id(0) | yoke_local_id(1) | yoke_local_id(2)) == 0) {
        YOKE_GLOBAL uint32_t *word = (YOKE_GLOBAL uint32_t *)address;
        bool first = (yoke_group_id(0) | yoke_group_id(1) | yoke_group_id(2)) == 0;
        YOKE_TARGET_DEVICE_FENCE();
        uint32_t before = yoke_atomic_add_u32(word, first ? 0x80000000U - (groups - 1) : 1U);
        while (((yoke_atomic_load_u32(word) ^ before) & 0x80000000U) == 0) {
        }
        YOKE_TARGET_DEVICE_FENCE();
    }
    YOKE_TARGET_GROUP_BARRIER();
}
