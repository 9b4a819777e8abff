// OpenCL promises only that one group runs together, so a cooperative grid is one group.

#define YOKE_TARGET_GRID_BARRIER() YOKE_TARGET_GROUP_BARRIER()
