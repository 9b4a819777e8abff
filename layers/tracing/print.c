#include "layers/tracing/print.h"

#include "util/error.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <ur_print.h>

// Ends a pNext chain that loops.
#define LONGEST_CHAIN 32

struct printer {
    struct text *text;
    const struct print_options *options;
    unsigned chain_length;
    bool distrusts_pointers;
};

// The fields of a struct, or the parameters of a call.
struct siblings {
    const struct print_member *members;
    unsigned count;
    const char *fields;
    const void *const *arguments;
};

static void print_siblings(struct printer *printer, const struct siblings *siblings);

// Clients' buffers need not be aligned.
static uint64_t read_number(const void *value, size_t size) {
    uint8_t small;
    uint32_t medium;
    uint64_t large;
    switch (size) {
    case sizeof small:
        memcpy(&small, value, size);
        return small;
    case sizeof medium:
        memcpy(&medium, value, size);
        return medium;
    default:
        memcpy(&large, value, sizeof large);
        return large;
    }
}

static const void *read_pointer(const void *value) {
    const void *pointer;
    memcpy((void *)&pointer, value, sizeof pointer);
    return pointer;
}

static const struct print_enumerator *find_enumerator(uint16_t type, uint64_t value) {
    const struct print_enumerator *first = &print_enumerators[print_types[type].first];
    for (unsigned i = 0; i < print_types[type].count; i++) {
        if (first[i].value == value) {
            return &first[i];
        }
    }
    return NULL;
}

static void print_address(struct text *text, const void *address) {
    if (address) {
        text_format(text, "%p", address);
    } else {
        text_add(text, "nullptr");
    }
}

static void print_enum(struct text *text, uint16_t type, uint64_t value) {
    const struct print_enumerator *found = find_enumerator(type, value);
    text_add(text, found ? print_names + found->name : "unknown enumerator");
}

void print_result(struct text *text, ur_result_t result) {
    print_enum(text, print_type_of_result, (uint32_t)result);
}

static void print_flags(struct text *text, const struct print_type *type, uint32_t flags) {
    const char *separator = "";
    if (flags == 0) {
        text_add(text, "0");
    }
    for (unsigned i = 0; i < type->count; i++) {
        const struct print_enumerator *flag = &print_enumerators[type->first + i];
        if (flags & flag->value) {
            text_format(text, "%s%s", separator, print_names + flag->name);
            separator = " | ";
            flags &= ~flag->value;
        }
    }
    if (flags != 0) {
        text_format(text, "%sunknown bit flags ", separator);
        for (uint32_t bit = UINT32_C(1) << 31; bit != 0; bit >>= 1) {
            text_add(text, flags & bit ? "1" : "0");
        }
    }
}

static void print_string(struct printer *printer, const char *string, size_t limit) {
    struct text *text = printer->text;
    text_format(text, "%p (", (const void *)string);
    size_t length = limit == SIZE_MAX ? strlen(string) : strnlen(string, limit);
    if (printer->options->is_parsable) {
        struct text terminated = {0};
        text_append(&terminated, string, length);
        text_add_json(text, text_string(&terminated));
        text_deinit(&terminated);
    } else {
        text_append(text, string, length);
    }
    text_add(text, ")");
}

static void print_plain(struct printer *printer, uint16_t index, const void *value) {
    struct text *text = printer->text;
    const struct print_type *type = &print_types[index];
    float real;
    switch (type->kind) {
    case PRINT_SIGNED:
        text_format(text, "%" PRId32, (int32_t)read_number(value, type->size));
        break;
    case PRINT_FLOAT:
        memcpy(&real, value, sizeof real);
        text_format(text, "%g", real);
        break;
    case PRINT_BOOLEAN:
        text_add(text, read_number(value, type->size) ? "true" : "false");
        break;
    case PRINT_HANDLE:
        print_address(text, read_pointer(value));
        break;
    case PRINT_CALLBACK:
        text_format(text, "%#" PRIx64, read_number(value, type->size));
        break;
    case PRINT_ENUM:
        print_enum(text, index, read_number(value, type->size));
        break;
    case PRINT_VERSION:
        text_format(text, "%" PRIu64 ".%" PRIu64, UR_MAJOR_VERSION(read_number(value, type->size)),
                    UR_MINOR_VERSION(read_number(value, type->size)));
        break;
    case PRINT_FLAGS:
        print_flags(text, type, (uint32_t)read_number(value, type->size));
        break;
    case PRINT_STRUCT:
        text_format(text, "(struct %s){", print_names + type->name);
        print_siblings(printer,
                       &(struct siblings){&print_members[type->first], type->count, value, NULL});
        text_add(text, "}");
        break;
    default:
        text_format(text, "%" PRIu64, read_number(value, type->size));
    }
}

// `value` holds `indirections` levels of pointer to the type.
static void print_value(struct printer *printer, uint16_t type, unsigned indirections,
                        const void *value) {
    if (indirections == 0) {
        print_plain(printer, type, value);
        return;
    }
    const void *pointer = read_pointer(value);
    uint8_t kind = print_types[type].kind;
    if (!pointer || printer->distrusts_pointers || (indirections == 1 && kind == PRINT_VOID)) {
        print_address(printer->text, pointer);
    } else if (indirections == 1 && kind == PRINT_CHARACTER) {
        print_string(printer, pointer, SIZE_MAX);
    } else {
        text_format(printer->text, "%p (", pointer);
        print_value(printer, type, indirections - 1, pointer);
        text_add(printer->text, ")");
    }
}

static size_t size_of(uint16_t type, unsigned indirections) {
    return indirections > 0 ? sizeof(void *) : print_types[type].size;
}

// Elements that are pointers lead to binaries, which may be empty, so they are not followed.
static void print_array(struct printer *printer, uint16_t type, unsigned indirections,
                        const char *elements, uint64_t count) {
    text_add(printer->text, "{");
    for (uint64_t i = 0; i < count; i++, elements += size_of(type, indirections)) {
        text_add(printer->text, i > 0 ? ", " : "");
        if (indirections > 0) {
            print_address(printer->text, read_pointer(elements));
        } else {
            print_plain(printer, type, elements);
        }
    }
    text_add(printer->text, "}");
}

static void print_chain(struct printer *printer, const void *link) {
    if (!link || printer->distrusts_pointers || printer->chain_length == LONGEST_CHAIN) {
        print_address(printer->text, link);
        return;
    }
    const struct print_enumerator *stype = find_enumerator(
        print_type_of_structure_type, read_number(link, sizeof(ur_structure_type_t)));
    if (!stype) {
        text_add(printer->text, "unknown enumerator");
        return;
    }
    printer->chain_length++;
    print_value(printer, stype->type, 1, (const void *)&link);
    printer->chain_length--;
}

static void print_query_value(struct printer *printer, const struct print_enumerator *query,
                              const void *value, size_t size) {
    size_t element_size = query ? size_of(query->type, query->indirections) : 0;
    if (element_size == 0) {
        print_address(printer->text, value);
        return;
    }
    // An adapter need not fill the pointers of a struct that it returns.
    printer->distrusts_pointers = true;
    if (print_types[query->type].kind == PRINT_CHARACTER) {
        print_string(printer, value, size);
    } else if (query->is_array) {
        print_array(printer, query->type, query->indirections, value, size / element_size);
    } else if (size < element_size) {
        text_format(printer->text, "invalid size (is: %zu, expected: >=%zu)", size, element_size);
    } else {
        text_format(printer->text, "%p (", value);
        print_value(printer, query->type, query->indirections, value);
        text_add(printer->text, ")");
    }
    printer->distrusts_pointers = false;
}

static const void *value_of(const struct siblings *siblings, unsigned index) {
    return siblings->arguments ? siblings->arguments[index]
                               : siblings->fields + siblings->members[index].offset;
}

static uint64_t number_at(const struct siblings *siblings, unsigned place) {
    return read_number(value_of(siblings, place - 1),
                       print_types[siblings->members[place - 1].type].size);
}

static void print_union(struct printer *printer, const struct print_type *type, const void *value,
                        uint64_t tag) {
    text_format(printer->text, "(union %s){", print_names + type->name);
    for (unsigned i = 0; i < type->count; i++) {
        const struct print_member *member = &print_members[type->first + i];
        if (member->when == tag) {
            print_siblings(printer, &(struct siblings){member, 1, value, NULL});
            text_add(printer->text, "}");
            return;
        }
    }
    text_add(printer->text, printer->options->is_parsable ? "}" : "<unknown>");
}

static void print_pointer_member(struct printer *printer, const struct siblings *siblings,
                                 const struct print_member *member, const void *pointer) {
    enum print_outputs outputs = member->is_output ? printer->options->outputs : OUTPUTS_WRITTEN;
    bool is_too_long = member->count && number_at(siblings, member->count) > LONGEST_LIST;
    if (!pointer || outputs == OUTPUTS_UNWRITTEN || printer->distrusts_pointers || is_too_long) {
        print_address(printer->text, pointer);
    } else if (member->is_chain) {
        print_chain(printer, pointer);
    } else if (member->selector && member->count) {
        uint16_t queries = siblings->members[member->selector - 1].type;
        print_query_value(printer, find_enumerator(queries, number_at(siblings, member->selector)),
                          pointer, number_at(siblings, member->count));
    } else if (member->count) {
        text_format(printer->text, "%p ", pointer);
        print_array(printer, member->type, member->indirections - 1U, pointer,
                    number_at(siblings, member->count));
    } else if (outputs == OUTPUTS_DOUBTFUL && member->indirections > 1) {
        text_format(printer->text, "%p (", pointer);
        print_address(printer->text, read_pointer(pointer));
        text_add(printer->text, ")");
    } else {
        print_value(printer, member->type, member->indirections, (const void *)&pointer);
    }
}

static void print_siblings(struct printer *printer, const struct siblings *siblings) {
    const struct print_options *options = printer->options;
    for (unsigned i = 0; i < siblings->count; i++) {
        const struct print_member *member = &siblings->members[i];
        const struct print_type *type = &print_types[member->type];
        const void *value = value_of(siblings, i);
        text_add(printer->text, i > 0 ? ", ." : ".");
        text_add(printer->text, print_names + member->name);
        text_add(printer->text, " = ");
        if (siblings->arguments && options->override &&
            options->override(printer->text, member, value, options->context)) {
            continue;
        }
        if (member->indirections > 0) {
            print_pointer_member(printer, siblings, member, read_pointer(value));
        } else if (member->extent) {
            print_array(printer, member->type, 0, value, member->extent);
        } else if (type->kind == PRINT_UNION) {
            print_union(printer, type, value, number_at(siblings, member->selector));
        } else if (type->kind == PRINT_NATIVE) {
            print_address(printer->text, read_pointer(value));
        } else {
            print_plain(printer, member->type, value);
        }
    }
}

void print_arguments(struct text *text, ur_function_t function, const void *params,
                     const struct print_options *options) {
    const struct print_function *described = &print_functions[function];
    struct siblings arguments = {&print_members[described->first], described->count, NULL, params};
    print_siblings(&(struct printer){.text = text, .options = options}, &arguments);
}

static const struct release *(*_Atomic find_release)(const void *caller);

void print_set_releases(const struct release *(*release_at)(const void *caller)) {
    find_release = release_at;
}

const struct release *print_release_at(const void *caller) {
    const struct release *(*release_at)(const void *) = find_release;
    return release_at ? release_at(caller) : releases;
}

// Takes the text.
static ur_result_t deliver(struct text *text, char *buffer, size_t size, size_t *needed) {
    ur_result_t result = UR_RESULT_SUCCESS;
    if (needed) {
        *needed = text->size + 1;
    }
    if (text->failed) {
        result = fail_out_of_memory();
    } else if (buffer && size <= text->size) {
        result = fail(UR_RESULT_ERROR_INVALID_SIZE, "the text needs %zu bytes; the buffer has %zu",
                      text->size + 1, size);
    } else if (buffer) {
        memcpy(buffer, text_string(text), text->size + 1);
    }
    text_deinit(text);
    return result;
}

ur_result_t print_to_buffer(uint16_t type, const void *value, char *buffer, size_t size,
                            size_t *needed) {
    struct text text = {0};
    print_plain(&(struct printer){.text = &text, .options = &(struct print_options){0}}, type,
                value);
    return deliver(&text, buffer, size, needed);
}

// The form that the release has, and else the last.
static ur_function_t form_in(const struct release *release, ur_function_t form) {
    while (print_functions[form].later_form &&
           !release_has_slot(release, print_functions[form].slot)) {
        form = (ur_function_t)print_functions[form].later_form;
    }
    return form;
}

ur_result_t print_params_to_buffer(const void *caller, ur_function_t function, const void *params,
                                   char *buffer, size_t size, size_t *needed) {
    if ((unsigned)function >= FUNCTION_LIMIT || !print_functions[function].name ||
        print_functions[function].exported_id != function) {
        return fail(UR_RESULT_ERROR_INVALID_ENUMERATION, "no function has the number %u",
                    (unsigned)function);
    }
    if (!params && print_functions[function].count > 0) {
        return fail(UR_RESULT_ERROR_INVALID_NULL_POINTER, "params is null");
    }
    const struct release *release = print_release_at(caller);
    ur_device_get_info_params_t renumbered;
    ur_device_info_t query;
    if (params && function == UR_FUNCTION_DEVICE_GET_INFO) {
        renumbered = *(const ur_device_get_info_params_t *)params;
        query = release_query_of(release, *renumbered.ppropName);
        renumbered.ppropName = &query;
        params = &renumbered;
    }
    struct text text = {0};
    print_arguments(&text, form_in(release, function), params,
                    &(struct print_options){.outputs = OUTPUTS_DOUBTFUL});
    return deliver(&text, buffer, size, needed);
}

ur_result_t urPrintFunctionParams(ur_function_t function, const void *params, char *buffer,
                                  size_t buff_size, size_t *out_size) {
    return print_params_to_buffer(__builtin_return_address(0), function, params, buffer, buff_size,
                                  out_size);
}
