#include "tools/command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
