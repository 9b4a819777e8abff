// Graphs. A launch runs the steps one at a time, later branches first, so that a missing dependency
// changes the result. Nodes that were added with no edges run all at once.
#include "test/drivers/cuda/graph.h"

#include "adapters/host/executor/executor.h"
#include "test/drivers/cuda/stream.h"
#include "util/array.h"

#include <stdlib.h>

struct step {
    struct operation *operation; // Null for a wait.
    size_t earlier[2];
    bool is_scheduled;
};

// Shared by a graph, its executables and their launches. It never changes once its capture ends.
struct recipe {
    unsigned references;
    CUstream origin; // Null unless it is being captured.
    struct steps ARRAY_OF(struct step) steps;
    struct ARRAY_OF(struct operation *) schedule; // Of the steps' operations.
    size_t operation_count;
    unsigned exposed_devices;
    bool has_no_edges;
};

// An executable too.
struct CUgraph_st {
    struct object object;
    struct recipe *recipe;
};

struct graph_launch {
    struct operation operation;
    struct recipe *recipe;
};

static struct recipe *retain(struct recipe *recipe) {
    recipe->references++;
    return recipe;
}

static void release(struct recipe *recipe) {
    if (recipe != NULL && --recipe->references == 0) {
        ARRAY_FOR_EACH(step, &recipe->steps) {
            if (step->operation != NULL && step->operation->borrowers-- == 0) {
                free(step->operation);
            }
        }
        ARRAY_DEINIT(&recipe->steps);
        ARRAY_DEINIT(&recipe->schedule);
        free(recipe);
    }
}

bool capture_is_active(const struct capture_point *point) {
    return point->recipe != NULL && point->recipe->origin != NULL;
}

CUstream capture_origin(const struct capture_point *point) {
    return point->recipe->origin;
}

void capture_point_set(struct capture_point *point, const struct capture_point *value) {
    struct recipe *earlier = point->recipe;
    *point = value != NULL ? (struct capture_point){retain(value->recipe), value->step}
                           : (struct capture_point){0};
    release(earlier);
}

static CUresult add_step(CUstream stream, struct operation *operation, size_t awaited) {
    struct steps *steps = &stream->capture.recipe->steps;
    struct step step = {.operation = operation, .earlier = {awaited, stream->capture.step}};
    ARRAY_PUSH(steps, step);
    if (steps->failed) {
        free(operation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    stream->capture.step = steps->count;
    return CUDA_SUCCESS;
}

CUresult capture_add(CUstream stream, struct operation *operation) {
    stream->capture.recipe->operation_count++;
    stream->capture.recipe->exposed_devices |= operation->exposed_devices;
    return add_step(stream, operation, 0);
}

CUresult capture_follow(CUstream stream, const struct capture_point *point) {
    if (!capture_is_active(&stream->capture)) {
        capture_point_set(&stream->capture, point);
        return CUDA_SUCCESS;
    }
    REQUIRE(stream->capture.recipe == point->recipe, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    return add_step(stream, NULL, point->step);
}

static void schedule(struct recipe *recipe, size_t number) {
    struct step *step = number > 0 ? recipe->steps.items + number - 1 : NULL;
    if (step != NULL && !step->is_scheduled) {
        step->is_scheduled = true;
        schedule(recipe, step->earlier[0]);
        schedule(recipe, step->earlier[1]);
        if (step->operation != NULL) {
            ARRAY_PUSH(&recipe->schedule, step->operation);
        }
    }
}

static void destroy_graph(struct object *object) {
    object_remove(object);
    release(((CUgraph)object)->recipe);
    free(object);
}

static CUresult create_graph(CUgraph *created, enum object_kind kind, struct recipe *recipe) {
    REQUIRE(created != NULL, CUDA_ERROR_INVALID_VALUE);
    CUgraph graph = malloc(sizeof *graph);
    if (graph == NULL || !object_add(&graph->object, kind, current_context, destroy_graph)) {
        free(graph);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    graph->recipe = retain(recipe);
    *created = graph;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, int mode) {
    ENTER(cuStreamBeginCapture_v2, NEEDS_CONTEXT);
    TRY(object_check(stream, OBJECT_STREAM));
    REQUIRE(mode >= 0 && mode <= CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(!capture_is_active(&stream->capture), CUDA_ERROR_ILLEGAL_STATE);
    struct recipe *recipe = calloc(1, sizeof *recipe);
    REQUIRE(recipe != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    recipe->origin = stream;
    capture_terms_begin(stream, mode);
    capture_point_set(&stream->capture, &(struct capture_point){recipe, 0});
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, int *status) {
    ENTER(cuStreamIsCapturing, NEEDS_CONTEXT);
    TRY(stream_resolve(&stream));
    REQUIRE(status != NULL, CUDA_ERROR_INVALID_VALUE);
    TRY(capture_admit_stream(stream, true));
    *status = capture_is_active(&stream->capture);
    return CUDA_SUCCESS;
}

// Tells only the nodes that the next one would follow, and only right after a node.
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, int *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **nodes, size_t *count) {
    ENTER(cuStreamGetCaptureInfo_v2, NEEDS_CONTEXT);
    TRY(object_check(stream, OBJECT_STREAM));
    const struct capture_point *point = &stream->capture;
    REQUIRE(id == NULL && graph == NULL && capture_is_active(point) && point->step > 0 &&
                point->recipe->steps.items[point->step - 1].operation != NULL,
            CUDA_ERROR_NOT_SUPPORTED);
    *status = 1;
    *nodes = &point->step;
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    ENTER(cuStreamEndCapture, NEEDS_CONTEXT);
    TRY(object_check(stream, OBJECT_STREAM));
    struct recipe *recipe = stream->capture.recipe;
    REQUIRE(recipe != NULL && recipe->origin == stream, CUDA_ERROR_ILLEGAL_STATE);
    recipe->origin = NULL;
    REQUIRE(capture_terms_end(stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    schedule(recipe, stream->capture.step);
    REQUIRE(!recipe->schedule.failed, CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(recipe->schedule.count == recipe->operation_count, CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
    return create_graph(graph, OBJECT_GRAPH, recipe);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    ENTER(cuGraphCreate, NEEDS_CONTEXT);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    struct recipe *recipe = calloc(1, sizeof *recipe);
    REQUIRE(recipe != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    CUresult result = create_graph(graph, OBJECT_GRAPH, retain(recipe));
    release(recipe);
    return result;
}

CUresult cuGraphDestroy(CUgraph graph) {
    ENTER(cuGraphDestroy, NEEDS_INIT);
    TRY(object_check(graph, OBJECT_GRAPH));
    destroy_graph(&graph->object);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
    ENTER(cuGraphInstantiateWithFlags, NEEDS_CONTEXT);
    TRY(object_check(graph, OBJECT_GRAPH));
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
    // An H200 does for about one graph in 40, and for the first with branches.
    if (simulator.configuration.graphs_wait) {
        context_wait(current_context);
    }
    return create_graph(executable, OBJECT_EXECUTABLE, graph->recipe);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    ENTER(cuGraphExecDestroy, NEEDS_INIT);
    TRY(object_check(executable, OBJECT_EXECUTABLE));
    destroy_graph(&executable->object);
    return CUDA_SUCCESS;
}

static bool have_one_shape(const struct recipe *a, const struct recipe *b) {
    if (a->steps.count != b->steps.count) {
        return false;
    }
    const struct step *other = b->steps.items;
    ARRAY_FOR_EACH(step, &a->steps) {
        if (step->earlier[0] != other->earlier[0] || step->earlier[1] != other->earlier[1] ||
            (step->operation ? step->operation->run : NULL) !=
                (other->operation ? other->operation->run : NULL)) {
            return false;
        }
        other++;
    }
    return true;
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, void **culprit, int *reason) {
    ENTER(cuGraphExecUpdate, NEEDS_CONTEXT);
    TRY(object_check(executable, OBJECT_EXECUTABLE));
    TRY(object_check(graph, OBJECT_GRAPH));
    REQUIRE(culprit != NULL && reason != NULL, CUDA_ERROR_INVALID_VALUE);
    *culprit = NULL;
    *reason = have_one_shape(executable->recipe, graph->recipe)
                  ? CU_GRAPH_EXEC_UPDATE_SUCCESS
                  : CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    REQUIRE(*reason == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    struct recipe *earlier = executable->recipe;
    executable->recipe = retain(graph->recipe);
    release(earlier);
    return CUDA_SUCCESS;
}

// Gives the graph a new recipe, with `operation` as step `number`. That may be a new last step.
static CUresult revise(CUgraph graph, size_t number, struct operation *operation) {
    const struct steps *steps = &graph->recipe->steps;
    struct recipe *recipe = calloc(1, sizeof *recipe);
    REQUIRE(recipe != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    recipe->has_no_edges = graph->recipe->has_no_edges;
    for (size_t i = 0; i < size_max(steps->count, number); i++) {
        struct step step = i < steps->count ? steps->items[i] : (struct step){.earlier = {0, i}};
        step.operation = i + 1 == number ? operation : step.operation;
        step.is_scheduled = false;
        if (step.operation != NULL) {
            step.operation->borrowers += step.operation != operation;
            recipe->exposed_devices |= step.operation->exposed_devices;
        }
        ARRAY_PUSH(&recipe->steps, step);
    }
    schedule(recipe, recipe->steps.count);
    release(graph->recipe);
    graph->recipe = retain(recipe);
    return CUDA_SUCCESS;
}

static CUresult extend(CUgraph graph, const CUgraphNode *predecessors, size_t count,
                       struct operation *operation, CUgraphNode *node) {
    TRY(object_check(graph, OBJECT_GRAPH));
    REQUIRE(node != NULL, CUDA_ERROR_INVALID_VALUE);
    size_t length = graph->recipe->steps.count;
    bool has_no_edges = length > 0 && count == 0;
    REQUIRE((count == 0 || (count == 1 && *predecessors == length)) &&
                (length < 2 || has_no_edges == graph->recipe->has_no_edges),
            CUDA_ERROR_NOT_SUPPORTED);
    *node = length + 1;
    TRY(revise(graph, *node, operation));
    graph->recipe->has_no_edges = has_no_edges;
    return CUDA_SUCCESS;
}

static CUresult replace(CUgraphExec executable, CUgraphNode node, struct operation *operation) {
    TRY(object_check(executable, OBJECT_EXECUTABLE));
    const struct steps *steps = &executable->recipe->steps;
    REQUIRE(node > 0 && node <= steps->count && steps->items[node - 1].operation != NULL &&
                steps->items[node - 1].operation->run == operation->run,
            CUDA_ERROR_INVALID_VALUE);
    return revise(executable, node, operation);
}

static CUresult free_if_refused(CUresult result, struct operation *operation) {
    if (result != CUDA_SUCCESS) {
        free(operation);
    }
    return result;
}

CUresult graph_extend(CUgraph graph, const CUgraphNode *predecessors, size_t count,
                      struct operation *operation, CUgraphNode *node) {
    return free_if_refused(extend(graph, predecessors, count, operation, node), operation);
}

CUresult graph_replace(CUgraphExec executable, CUgraphNode node, struct operation *operation) {
    return free_if_refused(replace(executable, node, operation), operation);
}

static CUresult run_step(struct operation *step, CUstream stream) {
    step->stream = stream;
    return step->run != NULL ? step->run(step) : CUDA_SUCCESS;
}

// A step with a stream of its own, for the workspace.
struct branch {
    struct operation *step;
    struct CUstream_st stream;
    CUresult result;
};

static void *run_branch(void *data) {
    struct branch *branch = data;
    branch->result = run_step(branch->step, &branch->stream);
    if (branch->stream.workspace != NULL) {
        executor_workspace_destroy(branch->stream.workspace);
    }
    return NULL;
}

static CUresult run_at_once(struct operation **steps, size_t count) {
    struct branch branch = {.step = *steps};
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_branch, &branch) == 0, CUDA_ERROR_OUT_OF_MEMORY);
    CUresult others = count > 1 ? run_at_once(steps + 1, count - 1) : CUDA_SUCCESS;
    pthread_join(thread, NULL);
    return others != CUDA_SUCCESS ? others : branch.result;
}

static CUresult run_graph(struct operation *operation) {
    const struct recipe *recipe = ((struct graph_launch *)operation)->recipe;
    if (recipe->has_no_edges) {
        return run_at_once(recipe->schedule.items, recipe->schedule.count);
    }
    ARRAY_FOR_EACH(step, &recipe->schedule) {
        TRY(run_step(*step, operation->stream));
    }
    return CUDA_SUCCESS;
}

static void finish_graph(struct operation *operation) {
    release(((struct graph_launch *)operation)->recipe);
}

// Unlike NVIDIA's driver, this lets two launches of one executable overlap, as HIP may.
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    ENTER(cuGraphLaunch, NEEDS_CONTEXT);
    TRY(object_check(executable, OBJECT_EXECUTABLE));
    TRY(stream_resolve(&stream));
    REQUIRE(executable->object.context == stream->object.context, CUDA_ERROR_INVALID_HANDLE);
    REQUIRE(!capture_is_active(&stream->capture), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    struct graph_launch *launch = malloc(sizeof *launch);
    REQUIRE(launch != NULL, CUDA_ERROR_OUT_OF_MEMORY);
    *launch = (struct graph_launch){{.run = run_graph,
                                     .finish = finish_graph,
                                     .exposed_devices = executable->recipe->exposed_devices},
                                    retain(executable->recipe)};
    return stream_submit(stream, &launch->operation);
}
