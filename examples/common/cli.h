/* What the example programs share: flags, failing with one message, progress and files. */
#pragma once

#include <ppr/ppr.h>

/* A flag, --name VALUE. Exactly one of the pointers is set, and what it points to is the default.
 * A list of flags ends with a zeroed one. */
typedef struct cli_flag {
    const char *name;
    const char *value; /* What --help calls the value; null for a switch. */
    const char *help;
    const char **text;
    double *number;
    uint32_t *count;
    uint64_t *big;
    bool *on;
    bool required;
} cli_flag;

/* The words that were not flags. */
typedef struct cli_words {
    const char **items;
    uint32_t count;
} cli_words;

/* Reads the command line, which must have `least` to `most` other words. For --help it prints
 * `usage` and the flags, and exits. */
cli_words cli_parse(int argc, char **argv, const char *usage, const cli_flag *flags, uint32_t least,
                    uint32_t most);

/* The program's context, which shows progress on a terminal. 0 threads is one for each core. */
ppr_context *cli_start(uint32_t threads);

/* Frees the context and all memory from this file, and returns main()'s exit status. */
int cli_finish(void);

/* Prints "program: message" and exits. */
[[noreturn]] PPR_PRINTF(1, 2) void cli_fail(const char *format, ...);

/* Ends the program with the context's message, unless `status` is success. */
void cli_check(ppr_status status);

/* Zeroed memory, and strings, that last until cli_finish(). */
void *cli_allocate(size_t count, size_t size);
PPR_PRINTF(1, 2) char *cli_format(const char *format, ...);

/* Splits "a,b" at its commas; null gives no words. */
cli_words cli_split(const char *list);

/* A whole text file, or null if `path` is. */
char *cli_read_text(const char *path);

/* Writes folder/name, making the folder if need be. */
void cli_write_file(const char *folder, const char *name, const char *contents);

/* Declares `name` as the whole text from a function that ends in (buffer, capacity, needed). */
#define CLI_TEXT(name, function, ...)                                                              \
    size_t name##_size = 0;                                                                        \
    cli_check(function(__VA_ARGS__, nullptr, 0, &name##_size));                                    \
    char *(name) = cli_allocate(name##_size, 1);                                                   \
    cli_check(function(__VA_ARGS__, name, name##_size, nullptr))
