// What the subcommands of `yoke` share.
#ifndef YOKE_TOOLS_COMMAND_H
#define YOKE_TOOLS_COMMAND_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>

// Beside EXIT_SUCCESS and EXIT_FAILURE.
#define EXIT_USAGE 2

struct command {
    const char *name;
    const char *summary;
    const char *help;
    // arguments[0] is the command's name. Returns the exit status.
    int (*run)(int count, char **arguments);
};

extern const struct command bench_command;
extern const struct command conform_command;
extern const struct command info_command;
extern const struct command run_command;

// getopt_long up to the first operand. `options` has {"help", no_argument, NULL, 'h'}, which prints
// the help and exits. So does a bad option, with a message and EXIT_USAGE.
int command_next_option(const struct command *command, int count, char **arguments,
                        const struct option *options);

// An option, with the one place where its value goes.
struct command_option {
    const char *name;
    size_t *count; // A whole number from 1 to `most`.
    size_t most;
    const char **text;
    bool *flag;
    bool (*read)(const char *text, void *data); // False after a message.
    void *data;
};

// Reads all the arguments, by lists of options that end with {0}; `more` may be null. Exits for
// --help, and after a message for bad usage.
void command_read_options(const struct command *command, int count, char **arguments,
                          const struct command_option *own, const struct command_option *more);

// Prints "yoke COMMAND: message" on stderr.
void command_complain(const struct command *command, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Follows a complaint about the command line. Returns EXIT_USAGE.
int command_suggest_help(const struct command *command);

// Whether stdout is a terminal, and neither NO_COLOR nor TERM speaks against colour.
bool command_may_colour(void);

// Flushes stdout. Returns `status`, or EXIT_FAILURE after a message when output was lost.
int command_flush_output(int status);

#endif
