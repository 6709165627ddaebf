#include "cli.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *program = "ppr";
static ppr_context *context;
static bool progress_shown;

static struct kept {
    struct kept *next;
    max_align_t items[];
} *kept;

static void clear_progress(void) {
    if (progress_shown) {
        fputs("\r\033[K", stderr);
        progress_shown = false;
    }
}

void cli_fail(const char *format, ...) {
    clear_progress();
    fflush(stdout);
    fprintf(stderr, "%s: ", program);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE); /* The system reclaims the handles that are still in use. */
}

void cli_check(ppr_status status) {
    clear_progress();
    if (status != PPR_OK) {
        cli_fail("%s", ppr_context_error(context));
    }
}

void *cli_allocate(size_t count, size_t size) {
    struct kept *item =
        size == 0 || count < SIZE_MAX / 2 / size ? calloc(1, sizeof *item + count * size) : nullptr;
    if (item == nullptr) {
        cli_fail("out of memory");
    }
    item->next = kept;
    kept = item;
    return item->items;
}

char *cli_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = cli_allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

cli_words cli_split(const char *list) {
    if (list == nullptr) {
        return (cli_words){};
    }
    cli_words words = {.items = cli_allocate(strlen(list) + 1, sizeof *words.items)};
    for (char *word = cli_format("%s", list); word != nullptr;) {
        words.items[words.count++] = word + strspn(word, " ");
        word = strchr(word, ',');
        if (word != nullptr) {
            *word++ = '\0';
        }
    }
    return words;
}

[[noreturn]] static void show_help(const char *usage, const cli_flag *flags) {
    printf("%s\n\n", usage);
    for (const cli_flag *flag = flags; flag->name != nullptr; flag++) {
        const char *form = cli_format("--%s %s", flag->name, flag->value ? flag->value : "");
        printf("  %-26s %s\n", form, flag->help);
    }
    printf("  %-26s %s\n", "--help", "Show this text");
    exit(cli_finish());
}

static uint64_t whole_number(const cli_flag *flag, const char *text, uint64_t most) {
    char *end = nullptr;
    errno = 0;
    const uint64_t value = strtoumax(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end != '\0' || errno != 0 || value > most) {
        cli_fail("--%s takes a whole number from 0 to %" PRIu64 ", not '%s'", flag->name, most,
                 text);
    }
    return value;
}

static void set_flag(const cli_flag *flag, const char *text) {
    if (flag->on != nullptr) {
        *flag->on = true;
    } else if (flag->text != nullptr) {
        *flag->text = text;
    } else if (flag->count != nullptr) {
        *flag->count = (uint32_t)whole_number(flag, text, UINT32_MAX);
    } else if (flag->big != nullptr) {
        *flag->big = whole_number(flag, text, UINT64_MAX);
    } else {
        char *end = nullptr;
        *flag->number = strtod(text, &end);
        if (end == text || *end != '\0' || !isfinite(*flag->number)) {
            cli_fail("--%s takes a number, not '%s'", flag->name, text);
        }
    }
}

cli_words cli_parse(int argc, char **argv, const char *usage, const cli_flag *flags, uint32_t least,
                    uint32_t most) {
    const char *slash = strrchr(argv[0], '/');
    program = slash != nullptr ? slash + 1 : argv[0];
    /* Each flag gets a code of its own, or getopt would take an ambiguous prefix for the first. */
    constexpr int FIRST = 256;
    int count = 0;
    while (flags[count].name != nullptr) {
        count++;
    }
    struct option *options = cli_allocate((size_t)count + 2, sizeof *options);
    bool *given = cli_allocate((size_t)count, sizeof *given);
    for (int i = 0; i < count; i++) {
        const int value = flags[i].on != nullptr ? no_argument : required_argument;
        options[i] = (struct option){flags[i].name, value, nullptr, FIRST + i};
    }
    options[count] = (struct option){"help", no_argument, nullptr, 'h'};
    for (int code = 0; (code = getopt_long(argc, argv, ":h", options, nullptr)) != -1;) {
        if (code == 'h') {
            show_help(usage, flags);
        }
        if (code < FIRST) {
            cli_fail(code == ':' ? "%s needs a value" : "'%s' is not a flag here; see --help",
                     argv[optind - 1]);
        }
        set_flag(&flags[code - FIRST], optarg);
        given[code - FIRST] = true;
    }
    const cli_words words = {(const char **)argv + optind, (uint32_t)(argc - optind)};
    if (words.count < least) {
        cli_fail("an argument is missing; see --help");
    }
    if (words.count > most) {
        cli_fail("'%s' was not expected; see --help", words.items[most]);
    }
    for (int i = 0; i < count; i++) {
        if (flags[i].required && !given[i]) {
            cli_fail("--%s is required; see --help", flags[i].name);
        }
    }
    return words;
}

static ppr_status show_progress(void *, const char *stage, uint64_t done, uint64_t total) {
    static long shown_at;
    struct timespec now = {};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long tenths = now.tv_sec * 10 + now.tv_nsec / 100000000;
    if (tenths != shown_at) {
        shown_at = tenths;
        progress_shown = true;
        fprintf(stderr, "\r\033[K%s: %" PRIu64, stage, done);
        if (total > 0) {
            fprintf(stderr, " of %" PRIu64, total);
        }
    }
    return PPR_OK;
}

ppr_context *cli_start(uint32_t threads) {
    if (threads > PPR_MAX_THREADS) {
        cli_fail("%u threads would pass the limit of %u", threads, PPR_MAX_THREADS);
    }
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    ppr_context_options options;
    ppr_context_options_init(&options, sizeof options);
    options.threads =
        threads > 0 ? threads : (uint32_t)fmin(fmax((double)cores, 1), PPR_MAX_THREADS);
    options.progress = isatty(STDERR_FILENO) ? show_progress : nullptr;
    const ppr_status status = ppr_context_new(&options, &context);
    if (status != PPR_OK) {
        cli_fail("%s", ppr_status_name(status));
    }
    return context;
}

int cli_finish(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_fail("cannot write the output");
    }
    ppr_context_free(context);
    while (kept != nullptr) {
        struct kept *next = kept->next;
        free(kept);
        kept = next;
    }
    return EXIT_SUCCESS;
}

char *cli_read_text(const char *path) {
    if (path == nullptr) {
        return nullptr;
    }
    FILE *file = fopen(path, "rb");
    char *text = nullptr;
    size_t size = 0;
    /* It grows as it goes, since the path may be a pipe. */
    for (size_t room = 1U << 16U; file != nullptr && !feof(file) && !ferror(file); room *= 4) {
        if (room > 1U << 30U) {
            cli_fail("%s is too large: the limit is 1 GiB", path);
        }
        char *larger = cli_allocate(room + 1, 1);
        text = size > 0 ? memcpy(larger, text, size) : larger;
        size += fread(text + size, 1, room - size, file);
    }
    if (file == nullptr || ferror(file)) {
        cli_fail("cannot read %s: %s", path, strerror(errno));
    }
    fclose(file);
    if (text == nullptr || strlen(text) != size) {
        cli_fail("%s is not UTF-8 text: it has a zero byte", path);
    }
    return text;
}

void cli_write_file(const char *folder, const char *name, const char *contents) {
    char *path = cli_format("%s/%s", folder, name);
    for (char *slash = strchr(path + 1, '/'); slash != nullptr; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); /* If this matters, opening the file says why. */
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    if (file == nullptr || fputs(contents, file) < 0 || fclose(file) != 0) {
        cli_fail("cannot write %s: %s", path, strerror(errno));
    }
}
