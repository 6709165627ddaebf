#include "support.h"

#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

ppr_context *ctx;

static uint64_t memory_at_start;
static const char *folder;

static struct kept {
    struct kept *next;
    char text[];
} *kept;

static char *keep(size_t length) {
    struct kept *item = calloc(1, sizeof *item + length + 1);
    if (item == nullptr) {
        abort();
    }
    item->next = kept;
    kept = item;
    return item->text;
}

char *format(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const size_t length = (size_t)vsnprintf(nullptr, 0, pattern, arguments);
    va_end(arguments);
    char *text = keep(length);
    va_start(arguments, pattern);
    vsnprintf(text, length + 1, pattern, arguments);
    va_end(arguments);
    return text;
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != nullptr, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    const long end = ftell(file);
    const size_t length = end > 0 ? (size_t)end : 0;
    fseek(file, 0, SEEK_SET);
    char *text = keep(length);
    const size_t read = fread(text, 1, length, file);
    fclose(file);
    ck_assert_uint_eq(read, length);
    return text;
}

static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value != nullptr ? value : otherwise;
}

const char *scratch_path(const char *name) {
    if (folder == nullptr) {
        folder = mkdtemp(format("%s/ppr-test-XXXXXX", variable("TMPDIR", "/tmp")));
        ck_assert_ptr_nonnull(folder);
    }
    return format("%s/%s", folder, name);
}

const char *write_file(const char *name, const char *contents) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file != nullptr, "cannot create %s", path);
    fputs(contents, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *source_path(const char *relative) {
    return format("%s/%s", variable("PPR_SOURCE_DIR", "."), relative);
}

const char *outside_data(const char *relative) {
    const char *path = source_path(format("../shared/data/%s", relative));
    if (access(path, R_OK) == 0) {
        return path;
    }
    printf("SKIPPED: the tests that read %s, which is absent\n", relative);
    fflush(stdout);
    return nullptr;
}

int run_command(const char *command, char **output, char **errors) {
    const char *out = scratch_path(".output");
    const char *err = scratch_path(".errors");
    char *arguments[] = {
        "sh",
        "-c",
        format("PATH='%s/examples':$PATH; { %s\n} >'%s' 2>'%s' </dev/null",
               variable("PPR_BUILD_DIR", "build"), command, out, err),
        nullptr,
    };
    pid_t child = 0;
    int status = 0;
    ck_assert_int_eq(posix_spawnp(&child, "sh", nullptr, nullptr, arguments, environ), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    if (output != nullptr) {
        *output = read_file(out);
    }
    if (errors != nullptr) {
        *errors = read_file(err);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void check_failure(ppr_status got, ppr_status wanted, const char *words, const char *file,
                   int line) {
    const char *message = ppr_context_error(ctx);
    ck_assert_msg(got == wanted && strstr(message, words) != nullptr,
                  "%s:%d: wanted '%s' with \"%s\", got '%s' with \"%s\"", file, line,
                  ppr_status_name(wanted), words, ppr_status_name(got), message);
}

void start_test(void) {
    DECLARE(ppr_context_options, options);
    options.threads = 2;
    ck_assert_int_eq(ppr_context_new(&options, &ctx), PPR_OK);
    memory_at_start = ppr_context_memory(ctx);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

void finish_test(void) {
    const uint64_t leaked = ppr_context_memory(ctx) - memory_at_start;
    ppr_context_free(ctx);
    if (folder != nullptr) {
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        folder = nullptr;
    }
    ck_assert_msg(leaked == 0, "%llu bytes were not freed", (unsigned long long)leaked);
}
