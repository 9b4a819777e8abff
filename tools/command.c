#include "tools/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_OPTIONS 16

int command_next_option(const struct command *command, int count, char **arguments,
                        const struct option *options) {
    const char *word = arguments[optind];
    int option = getopt_long(count, arguments, "+:h", options, NULL);
    if (option == 'h') {
        fputs(command->help, stdout);
        exit(command_flush_output(EXIT_SUCCESS));
    }
    if (option == '?' || option == ':') {
        command_complain(command, option == ':' ? "%s needs a value" : "unknown option %s", word);
        exit(command_suggest_help(command));
    }
    return option;
}

static bool read_value(const struct command *command, const struct command_option *option) {
    if (option->read) {
        return option->read(optarg, option->data);
    }
    if (option->text) {
        *option->text = optarg;
    } else if (option->flag) {
        *option->flag = true;
    } else {
        char *end;
        // As a real number, so that 1e6 is a million.
        double number = strtod(optarg, &end);
        if (end[strspn(end, " ")] != '\0' || !(number >= 1 && number <= (double)option->most) ||
            number != (double)(size_t)number) {
            command_complain(command, "--%s takes a whole number from 1 to %zu, not \"%s\"",
                             option->name, option->most, optarg);
            return false;
        }
        *option->count = (size_t)number;
    }
    return true;
}

void command_read_options(const struct command *command, int count, char **arguments,
                          const struct command_option *own, const struct command_option *more) {
    const struct command_option *all[MAX_OPTIONS];
    struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MAX_OPTIONS && (own->name || (more && more->name)); i++) {
        all[i] = own->name ? own++ : more++;
        options[i + 1] =
            (struct option){all[i]->name, all[i]->flag ? no_argument : required_argument, NULL, i};
    }
    for (int i; (i = command_next_option(command, count, arguments, options)) != -1;) {
        if (!read_value(command, all[i])) {
            exit(command_suggest_help(command));
        }
    }
    if (optind < count) {
        command_complain(command, "unexpected argument %s", arguments[optind]);
        exit(command_suggest_help(command));
    }
}

void command_complain(const struct command *command, const char *format, ...) {
    fprintf(stderr, "yoke %s: ", command->name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

int command_suggest_help(const struct command *command) {
    fprintf(stderr, "Try 'yoke %s --help'.\n", command->name);
    return EXIT_USAGE;
}

bool command_may_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

int command_flush_output(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "yoke: cannot write the output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
