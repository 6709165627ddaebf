/* Reading a saved file, and replacing one so that it is never seen half written. */
#include "base/context.h"
#include "base/encoding/decoder.h"
#include "base/encoding/encoder.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t BLOCK = 1U << 16U;

/* Fails with errno's reason unless a system call has succeeded. */
static ppr_status system_check(ppr_context *ctx, bool succeeded) {
    if (succeeded) {
        return PPR_OK;
    }
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    return FAIL(ctx, PPR_ERROR_FILE, "%s", reason);
}

static ppr_status read_all(ppr_pool *pool, int file, uint8_t **bytes, size_t *length) {
    constexpr size_t BETWEEN_REPORTS = 1U << 24U;
    struct stat facts = {};
    TRY(system_check(pool->ctx, file >= 0 && fstat(file, &facts) == 0));
    /* A pipe has no size. One spare byte finds the end of a file without growing. */
    const uint64_t expected = S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
    size_t room = sizeof PPR_SIGNATURE;
    for (ssize_t got = 1; got != 0;) {
        if (*length == room) {
            TRY(ppr_check_signature(pool->ctx, *bytes, *length));
            room = expected >= room && expected < SIZE_MAX ? (size_t)expected + 1 : 2 * room;
        }
        TRY(GROW(pool, *bytes, room));
        const size_t wanted = room - *length < BETWEEN_REPORTS ? room - *length : BETWEEN_REPORTS;
        got = read(file, *bytes + *length, wanted);
        TRY(system_check(pool->ctx, got >= 0 || errno == EINTR));
        *length += got > 0 ? (size_t)got : 0;
        if (wanted == BETWEEN_REPORTS) {
            TRY(ppr_progress(pool->ctx, "loading", *length, expected));
        }
    }
    return PPR_OK;
}

ppr_status ppr_decode_file(ppr_context *ctx, ppr_saved_kind kind, ppr_get *get, const void *given,
                           const char *path, void *address) {
    REQUIRE(ctx, ctx);
    if (path == nullptr) {
        return INVALID(ctx, "the path to load is NULL");
    }
    ppr_pool scratch = {.ctx = ctx};
    uint8_t *bytes = nullptr;
    size_t length = 0;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    ppr_status status = read_all(&scratch, file, &bytes, &length);
    if (file >= 0) {
        close(file);
    }
    if (status == PPR_OK) {
        status = ppr_decode_bytes(ctx, kind, get, given, bytes, length, address);
    }
    ppr_pool_clear(&scratch);
    if (status != PPR_OK) {
        ppr_prefix_error(ctx, status, "cannot load %s", path);
    }
    return status;
}

/* A file is written as a draft beside it, which is then renamed. */
typedef struct replacement {
    ppr_context *ctx;
    int folder;
    int draft;
    bool owns_draft; /* The draft's name is this call's to remove. */
    char path[PATH_MAX];
    char draft_path[PATH_MAX + sizeof ".ppr-draft"];
    uint8_t block[BLOCK];
} replacement;

static ppr_status write_all(void *target, const void *bytes, size_t length) {
    const replacement *self = target;
    for (size_t done = 0; done < length;) {
        const ssize_t wrote = write(self->draft, (const uint8_t *)bytes + done, length - done);
        TRY(system_check(self->ctx, wrote >= 0 || errno == EINTR));
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return PPR_OK;
}

static ppr_status find_folder(replacement *self, const char *path) {
    if (path[0] == '\0' || strlen(path) >= PATH_MAX) {
        return FAIL(self->ctx, PPR_ERROR_FILE, "the path is empty or too long");
    }
    /* Behind a symbolic link, it is the file that is replaced and not the link. */
    if (realpath(path, self->path) == nullptr) {
        memcpy(self->path, path, strlen(path) + 1);
    }
    const char *slash = strrchr(self->path, '/');
    const int length = slash != nullptr ? (int)(slash + 1 - self->path) : 0;
    ppr_format(self->draft_path, sizeof self->draft_path, "%.*s.", length, self->path);
    self->folder = open(self->draft_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    TRY(system_check(self->ctx, self->folder >= 0));
    ppr_format(self->draft_path, sizeof self->draft_path, "%s.ppr-draft", self->path);
    return PPR_OK;
}

/* Waits for the lock on the open draft, and finds whether it still has the draft's name. */
static ppr_status lock_draft(replacement *self) {
    while (flock(self->draft, LOCK_EX) != 0) {
        TRY(system_check(self->ctx, errno == EINTR));
    }
    struct stat opened = {};
    struct stat named = {};
    TRY(system_check(self->ctx, fstat(self->draft, &opened) == 0));
    self->owns_draft = lstat(self->draft_path, &named) == 0 && opened.st_dev == named.st_dev &&
                       opened.st_ino == named.st_ino;
    return PPR_OK;
}

/* A path's draft always has the same name, so that those left by killed processes cannot pile up.
 * A writer holds its draft's lock, and so one whose lock can be had is abandoned. */
static ppr_status open_draft(replacement *self) {
    for (;;) {
        self->draft = open(self->draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        const bool fresh = self->draft >= 0;
        if (!fresh) {
            TRY(system_check(self->ctx, errno == EEXIST));
            self->draft = open(self->draft_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
            if (self->draft < 0 && errno == ENOENT) {
                continue;
            }
            TRY_AT(self->ctx, system_check(self->ctx, self->draft >= 0), "%s", self->draft_path);
        }
        TRY(lock_draft(self));
        if (self->owns_draft && fresh) {
            return PPR_OK;
        }
        TRY_AT(self->ctx,
               system_check(self->ctx, !self->owns_draft || unlink(self->draft_path) == 0), "%s",
               self->draft_path);
        self->owns_draft = false;
        close(self->draft);
    }
}

/* Lets those who could read the old file read the new one, and nobody else. */
static ppr_status copy_access(const replacement *self, const struct stat *old) {
    const bool same_group = fchown(self->draft, old->st_uid, old->st_gid) == 0 ||
                            fchown(self->draft, (uid_t)-1, old->st_gid) == 0;
    const mode_t mode = old->st_mode & (same_group ? 0777U : 0707U);
    /* File systems that have no modes refuse. */
    return system_check(self->ctx, fchmod(self->draft, mode) == 0 || errno == EPERM);
}

static ppr_status replace(replacement *self, ppr_saved_kind kind, ppr_put *put, const void *handle,
                          const char *path) {
    TRY(find_folder(self, path));
    struct stat old = {};
    const bool existed = stat(self->path, &old) == 0;
    if (existed && !S_ISREG(old.st_mode)) {
        return FAIL(self->ctx, PPR_ERROR_FILE, "it is not a regular file");
    }
    TRY(open_draft(self));
    ppr_encoder out = {.ctx = self->ctx,
                       .sink = write_all,
                       .target = self,
                       .block = self->block,
                       .block_size = sizeof self->block};
    TRY(ppr_encode(&out, kind, put, handle));
    TRY(existed ? copy_access(self, &old) : PPR_OK);
    TRY(system_check(self->ctx,
                     fsync(self->draft) == 0 && rename(self->draft_path, self->path) == 0));
    self->owns_draft = false;
    /* Some file systems cannot sync a folder, and say so with EINVAL. */
    return system_check(self->ctx, fsync(self->folder) == 0 || errno == EINVAL);
}

ppr_status ppr_encode_file(ppr_context *ctx, ppr_saved_kind kind, ppr_put *put, const void *handle,
                           const char *path) {
    REQUIRE(ctx, ctx);
    if (path == nullptr) {
        return INVALID(ctx, "the path to save to is NULL");
    }
    ppr_pool scratch = {.ctx = ctx};
    replacement *self = NEW(&scratch, replacement, 1);
    TRY(ppr_pool_check(&scratch));
    self->ctx = ctx;
    self->folder = self->draft = -1;
    const ppr_status status = replace(self, kind, put, handle, path);
    if (self->owns_draft) {
        unlink(self->draft_path);
    }
    if (self->draft >= 0) {
        close(self->draft);
    }
    if (self->folder >= 0) {
        close(self->folder);
    }
    ppr_pool_clear(&scratch);
    if (status != PPR_OK) {
        ppr_prefix_error(ctx, status, "cannot save %s", path);
    }
    return status;
}
