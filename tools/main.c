// The `yoke` command: picks a subcommand.
#include "tools/command.h"
#include "ur_names.h"
#include "util/numbers.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &info_command,
    &run_command,
    &conform_command,
    &bench_command,
};

static void print_usage(FILE *stream) {
    fputs("Usage: yoke COMMAND [ARGUMENTS...]\n"
          "       yoke --help | --version\n"
          "\n"
          "Yoke is a oneAPI Unified Runtime for CUDA, HIP, Level Zero, OpenCL and the host.\n"
          "\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n'yoke COMMAND --help' has the options and examples of each.\n", stream);
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    const char *word = arguments[1];
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        puts("yoke " YOKE_VERSION " (oneAPI " API_RELEASES_TEXT ")");
        return command_flush_output(EXIT_SUCCESS);
    }
    bool wants_help =
        strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
    if (wants_help && count == 2) {
        print_usage(stdout);
        return command_flush_output(EXIT_SUCCESS);
    }
    word = wants_help ? arguments[2] : word;
    const struct command *command = find_command(word);
    if (!command) {
        fprintf(stderr, "yoke: unknown %s %s\nTry 'yoke --help'.\n",
                word[0] == '-' ? "option" : "command", word);
        return EXIT_USAGE;
    }
    if (wants_help) {
        fputs(command->help, stdout);
        return command_flush_output(EXIT_SUCCESS);
    }
    return command_flush_output(command->run(count - 1, arguments + 1));
}
