#include "adapters/stream/graph_cache.h"

#include "adapters/stream/idleness.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/neighbours.h"

#include <stdlib.h>

// A program with more sequences than the cache has room for keeps the graphs that it has.
#define RUNS_BEFORE_EVICTION 4096

struct loaded_step {
    struct driver_node *node;
    struct step step; // What the executable would run now. It serves only for comparing.
};

struct sequence_graph {
    struct driver_graph *description; // Its nodes name those of the executable.
    struct driver_executable *executable;
    uint32_t count;
    struct loaded_step steps[]; // Their words come after them.
};

static void forget(struct cached_sequence *entry) {
    struct sequence_graph *graph = entry->graph;
    if (graph != NULL && graph->executable != NULL) {
        driver.executable_destroy(graph->executable);
    }
    if (graph != NULL && graph->description != NULL) {
        driver.graph_destroy(graph->description);
    }
    free(graph);
    *entry = (struct cached_sequence){0};
}

void graph_cache_deinit(struct graph_cache *cache) {
    for (size_t i = 0; i < GRAPH_CACHE_SIZE; i++) {
        forget(&cache->entries[i]);
    }
}

static struct cached_sequence *find_entry(struct graph_cache *cache, uint64_t hash) {
    for (size_t i = 0; i < GRAPH_CACHE_SIZE; i++) {
        if (cache->entries[i].hash == hash) {
            return &cache->entries[i];
        }
    }
    return NULL;
}

static struct cached_sequence *find_vacancy(struct graph_cache *cache) {
    struct cached_sequence *oldest = cache->entries;
    for (size_t i = 1; i < GRAPH_CACHE_SIZE; i++) {
        oldest = cache->entries[i].last_run < oldest->last_run ? &cache->entries[i] : oldest;
    }
    return oldest->hash == 0 || cache->run_count - oldest->last_run > RUNS_BEFORE_EVICTION ? oldest
                                                                                           : NULL;
}

static void load(struct loaded_step *loaded, const struct step *step) {
    loaded->step.work = step->work;
    for (uint32_t i = 0; i < step->word_count; i++) {
        ((uint64_t *)loaded->step.words)[i] = step->words[i];
    }
}

static struct sequence_graph *allocate_graph(struct steps steps) {
    size_t word_count = 0;
    for (uint32_t i = 0; i < steps.count; i++) {
        word_count += steps.items[i].word_count;
    }
    struct sequence_graph *graph = calloc(1, sizeof *graph + steps.count * sizeof *graph->steps +
                                                 word_count * sizeof(uint64_t));
    if (graph == NULL) {
        return NULL;
    }
    const uint64_t *words = (const uint64_t *)(graph->steps + steps.count);
    for (; graph->count < steps.count; graph->count++) {
        const struct step *step = &steps.items[graph->count];
        struct loaded_step *loaded = &graph->steps[graph->count];
        loaded->step = *step;
        loaded->step.words = words;
        load(loaded, step);
        words += step->word_count;
    }
    return graph;
}

static bool instantiate(struct backend_device *device, struct sequence_graph *graph,
                        struct steps steps) {
    bool is_built = driver.graph_create(&graph->description, 0) == DRIVER_SUCCESS;
    for (uint32_t i = 0; is_built && i < steps.count; i++) {
        struct driver_node *after =
            i > 0 && !steps.are_independent ? graph->steps[i - 1].node : NULL;
        is_built = binding_add_node(device, graph->description, after, &steps.items[i].work,
                                    &graph->steps[i].node) == DRIVER_SUCCESS;
    }
    return is_built &&
           driver.graph_instantiate(&graph->executable, graph->description, 0) == DRIVER_SUCCESS;
}

// Now and then the driver waits for the whole device to make a graph, and lets no thread launch
// meanwhile. A kernel that waits for the host would then never end. On an idle device the graph
// that makes room is not running either.
static struct cached_sequence *build(struct graph_cache *cache, struct backend_queue *queue,
                                     struct steps steps) {
    struct cached_sequence *entry = find_vacancy(cache);
    if (entry == NULL || !idleness_reserve(queue->device, queue)) {
        return NULL;
    }
    forget(entry);
    struct sequence_graph *graph = entry->graph = allocate_graph(steps);
    if (graph == NULL || !instantiate(queue->device, graph, steps)) {
        forget(entry);
        entry = NULL;
    }
    idleness_release(queue->device);
    if (entry != NULL) {
        log_info("a loop's %u %s commands are replayed as a graph from now on", steps.count,
                 steps.are_independent ? "independent" : "consecutive");
    }
    return entry;
}

void graph_cache_warm_driver(struct backend_device *device, void *memory) {
    const struct step step = {.work = {NODE_SET, .set = {memory, 0, 0, 1, 1, 1}}};
    const struct steps steps = {&step, 1, false};
    if (!neighbours_are_present() && idleness_reserve(device, NULL)) {
        struct cached_sequence entry = {.graph = allocate_graph(steps)};
        if (entry.graph != NULL) {
            instantiate(device, entry.graph, steps);
        }
        forget(&entry);
        idleness_release(device);
    }
}

static bool update(struct backend_device *device, struct sequence_graph *graph,
                   struct steps steps) {
    if (steps.count != graph->count) {
        return false;
    }
    for (uint32_t i = 0; i < steps.count; i++) {
        const struct step *step = &steps.items[i];
        struct loaded_step *loaded = &graph->steps[i];
        if (step->identity != loaded->step.identity || step->work.kind != loaded->step.work.kind ||
            step->word_count != loaded->step.word_count) {
            return false;
        }
        if (steps_differ(step, &loaded->step)) {
            if (binding_change_node(device, graph->executable, loaded->node, &step->work) !=
                DRIVER_SUCCESS) {
                return false;
            }
            load(loaded, step);
        }
    }
    return true;
}

// Each stream has graphs of its own, because the driver never overlaps two launches of one.
static uint64_t hash_of(struct steps steps, const struct queue_stream *stream) {
    uint64_t hash = (uintptr_t)stream + (steps.are_independent && steps.count > 1);
    for (uint32_t i = 0; i < steps.count; i++) {
        hash = hash_mix(hash, steps.items[i].identity);
    }
    return hash | 1;
}

// The steps have been seen to repeat, but where they are cut depends on which events the program
// still holds. So a sequence gets its graph the second time.
static bool was_seen(struct graph_cache *cache, uint64_t hash) {
    for (size_t i = 0; i < GRAPH_CACHE_SIZE; i++) {
        if (cache->seen[i] == hash) {
            return true;
        }
    }
    cache->seen[cache->seen_count++ % GRAPH_CACHE_SIZE] = hash;
    return false;
}

struct cached_sequence *graph_cache_provide(struct graph_cache *cache, struct backend_queue *queue,
                                            const struct queue_stream *stream, struct steps steps,
                                            enum hold_outcome *outcome) {
    *outcome = HOLD_WAS_USELESS;
    if (steps.count < binding.shortest_graph) {
        return NULL;
    }
    cache->run_count++;
    uint64_t hash = hash_of(steps, stream);
    struct cached_sequence *entry = find_entry(cache, hash);
    bool is_new = entry == NULL;
    if (is_new && !was_seen(cache, hash)) {
        *outcome = HOLD_IS_UNJUDGED;
        return NULL;
    }
    entry = is_new ? build(cache, queue, steps) : entry;
    if (entry != NULL) {
        entry->hash = hash;
        entry->last_run = cache->run_count;
        *outcome = is_new ? HOLD_HAS_BUILT : HOLD_HAS_PAID;
    }
    return entry;
}

bool graph_cache_run(struct cached_sequence *entry, const struct queue_stream *stream,
                     struct steps steps) {
    if (entry == NULL || entry->hash == 0) {
        return false;
    }
    if (!update(stream->device, entry->graph, steps) ||
        driver.executable_launch(entry->graph->executable, stream->handle) != DRIVER_SUCCESS) {
        entry->hash = entry->last_run = 0;
    }
    return entry->hash != 0;
}
