// A captured graph in Graphviz's DOT language.
#include "adapters/core/code/kernel.h"
#include "adapters/core/commands/captured_graph.h"
#include "ur_names.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void add_label(struct text *text, const struct captured_node *node) {
    SCOPED_TEXT(label);
    text_add(&label, command_name(node->type) + strlen("UR_COMMAND_"));
    if (node->recording.kernel) {
        text_format(&label, " %s", node->recording.kernel->name);
    }
    // DOT escapes quotes and backslashes as JSON does, so no name ends the string.
    text_add_json(text, text_string(&label));
    text->failed |= label.failed;
}

static void describe(struct text *text, ur_exp_graph_handle_t graph) {
    SCOPED_LOCK(&graphs_lock);
    text_add(text, "digraph capture {\n");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct captured_node *node = graph->nodes.items[i];
        text_format(text, "    %zu [shape=box, label=", i);
        add_label(text, node);
        text_add(text, "];\n");
        ARRAY_FOR_EACH(earlier, &node->predecessors) {
            text_format(text, "    %u -> %zu;\n", *earlier, i);
        }
    }
    text_add(text, "}\n");
}

static ur_result_t refuse_path(const char *path, int error) {
    return fail(UR_RESULT_ERROR_UNKNOWN, "cannot write %s: %s", path, strerror(error));
}

ur_result_t core_graph_dump_contents_exp(ur_exp_graph_handle_t graph, const char *path) {
    SCOPED_TEXT(text);
    describe(&text, graph);
    if (text.failed) {
        return fail_out_of_memory();
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0) {
        return refuse_path(path, errno);
    }
    int error = file_write_all(file, text.data, text.size) ? 0 : errno;
    if (close(file) != 0 && error == 0) {
        error = errno;
    }
    return error == 0 ? UR_RESULT_SUCCESS : refuse_path(path, error);
}
