#include "adapters/translator/template.h"

#include "adapters/translator/target.h"
#include "util/span.h"

#include <ctype.h>
#include <string.h>

#define MAX_WORDS 3

// What the dollar signs of a body stand for.
struct values {
    const struct signature *signature;
    struct span words[MAX_WORDS];
    struct span item; // Of the `each` that is being repeated.
    unsigned index;
};

static const char *all_templates(void) {
    return target.vendor == GPU_NVIDIA ? templates_for_nvidia() : templates_for_amd();
}

static struct span span_between(const char *start, const char *end) {
    return (struct span){start, (size_t)(end - start)};
}

// `types` is "RESULT (PARAMETER, ...".
static bool types_fit(struct span types, const struct signature *signature) {
    bool fits = type_matches(signature->result, string_of_span(span_take(&types, "(")));
    unsigned count = 0;
    for (; fits && types.length > 0; count++) {
        fits = count < signature->count &&
               type_matches(signature->parameters[count], string_of_span(span_take(&types, ",")));
    }
    return fits && count == signature->count;
}

// `heading` is what follows "define", up to the next one or the body.
static bool heading_fits(struct span heading, struct values *values) {
    const char *wanted = values->signature->name;
    struct span types = span_take(&heading, ")");
    while (heading.length > 0) {
        struct span words = span_take(&heading, " \n");
        struct span name = span_take(&words, "=");
        if (name.length == strlen(wanted) && starts_with(name.start, wanted)) {
            words = words.length > 0 ? words : name;
            for (size_t i = 0; i < MAX_WORDS; i++) {
                values->words[i] = span_take(&words, ",");
            }
            return types_fit(types, values->signature);
        }
    }
    return false;
}

// Null when the letter names no property.
static const char *property_of(struct type type, char letter) {
    switch (letter) {
    case 'e':
        return type.element;
    case 'n':
        return string_of("%u", type.bits);
    case 'a':
        return string_of("%u", type.bits / 8);
    case 'i':
        return string_of("i%u", type.bits);
    case 'w':
        return string_of("i%u", 2 * type.bits);
    case 't':
        return string_of("i%u", type.count * type.bits);
    case 'x':
        return string_of("%c%u", type_matches(type, "int|[int]") ? 's' : 'f', type.bits);
    case 'c':
        return string_of("%u", type.count);
    case 'p':
        return string_of("%u", type.count == 3 ? 4 : type.count);
    case 'f':
        return type.bits == 32 ? "f" : "";
    case 'r':
        return type.bits == 64 ? "l" : type.bits == 32 ? "r" : "h";
    default:
        return NULL;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): a word may name a type, and that ends it.
static void substitute(struct text *output, struct span source, const struct values *values) {
    const char *end = source.start + source.length;
    for (const char *at = source.start; at < end; at++) {
        if (at[0] != '$' || at[1] == '{') {
            text_append(output, at, 1);
            continue;
        }
        char sign = *++at;
        if (isdigit((unsigned char)sign)) {
            substitute(output, values->words[sign - '1'], values);
        } else if (sign == 'k') {
            text_append(output, values->item.start, values->item.length);
        } else if (sign == 'i' || sign == 'j') {
            text_format(output, "%u", values->index + (sign == 'j'));
        } else if (sign == 'L') {
            text_format(output, "%u", target.lanes);
        } else {
            const struct signature *signature = values->signature;
            struct type type = sign == 'R' ? signature->result : signature->parameters[sign - 'A'];
            const char *property = property_of(type, at[1]);
            at += property != NULL;
            text_add(output, property ? property : type.name);
        }
    }
}

// `list` is several words, or one count.
static void repeat(struct text *output, struct span list, struct span lines, struct values values) {
    struct text expanded = {0};
    substitute(&expanded, list, &values);
    struct span items = span_of(string_of_text(&expanded));
    unsigned long count = strchr(items.start, ' ') ? 0 : strtoul(items.start, NULL, 10);
    for (values.index = 0; count > 0 ? values.index < count : items.length > 0; values.index++) {
        values.item = span_take(&items, " ");
        substitute(output, lines, &values);
    }
}

static const char *expand(const char *body, const struct values *values) {
    static const char each_start[] = "\n  each ";
    static const char each_end[] = "\n  end";
    struct text output = {0};
    const char *end = strstr(body, "\n}\n");
    for (const char *each; (each = strstr(body, each_start)) && each < end;) {
        const char *list = each + strlen(each_start);
        const char *lines = strchr(list, '\n');
        const char *after = strstr(lines, each_end);
        substitute(&output, span_between(body, each), values);
        repeat(&output, span_between(list, lines), span_between(lines, after), *values);
        body = after + strlen(each_end);
    }
    substitute(&output, span_between(body, end), values);
    return string_of_text(&output);
}

const char *template_body(const struct signature *signature) {
    static const char keyword[] = "\ndefine ";
    struct values values = {.signature = signature};
    for (const char *start = strstr(all_templates(), keyword); start;) {
        const char *next = strstr(start + 1, keyword);
        const char *brace = strchr(start, '{');
        const char *end = next && next < brace ? next : brace;
        if (heading_fits(span_between(start + strlen(keyword), end), &values)) {
            return expand(brace + 1, &values);
        }
        start = next;
    }
    return NULL;
}

const char *template_variables(void) {
    struct text variables = {0};
    for (const char *line = all_templates(); (line = strstr(line, "\n@")); line++) {
        text_format(&variables, "%.*s\n", (int)strcspn(line + 1, "\n"), line + 1);
    }
    return string_of_text(&variables);
}
