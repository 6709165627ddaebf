#include "io/records.h"

#if PPR_CSV

#include "base/context.h"
#include "base/utf8.h"
#include "io/field.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t BLOCK = 1U << 20U;
constexpr size_t LONGEST_RECORD = 4U << 20U;

struct ppr_records {
    ppr_pool *pool;
    const char *path;
    int file;
    uint64_t file_size; /* 0 for a pipe. */
    uint64_t file_read;
    char *block; /* Terminated. */
    size_t filled;
    size_t at;
    bool peek;
    bool after_return; /* The last byte parsed was a carriage return. */
    uint64_t line;
    struct csv_parser parser;
    /* What the parser's callbacks have made of the current record. */
    ppr_record record;
    uint32_t used;
    bool complete;
    ppr_status status;
};

static ppr_status file_error(const ppr_records *self) {
    char reason[128] = "";
    strerror_r(errno, reason, sizeof reason);
    return FAIL(self->pool->ctx, PPR_ERROR_FILE, "cannot read %s: %s", self->path, reason);
}

static ppr_status malformed(const ppr_records *self, const char *problem) {
    return FAIL(self->pool->ctx, PPR_ERROR_FORMAT, "%s, line %u, column %u: %s", self->path,
                self->record.line, self->record.fields + 1, problem);
}

static ppr_status fill(ppr_records *self) {
    self->at = 0;
    self->filled = 0;
    for (ssize_t got = 1; got != 0 && self->filled < BLOCK;) {
        got = read(self->file, self->block + self->filled, BLOCK - self->filled);
        if (got < 0 && errno != EINTR) {
            return file_error(self);
        }
        self->filled += got > 0 ? (size_t)got : 0;
    }
    self->block[self->filled] = '\0';
    self->file_read += self->filled;
    return ppr_progress(self->pool->ctx, "reading", self->file_read, self->file_size);
}

ppr_status ppr_records_open(ppr_pool *pool, const char *path, ppr_records **records) {
    ppr_records *self = NEW(pool, ppr_records, 1);
    char *block = NEW(pool, char, BLOCK + 1);
    TRY(ppr_pool_check(pool));
    *self = (ppr_records){.pool = pool, .path = path, .block = block};
    *records = self;
    csv_init(&self->parser, 0);
    self->file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts = {};
    if (self->file < 0 || fstat(self->file, &facts) != 0) {
        return file_error(self);
    }
    self->file_size = S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
    TRY(fill(self));
    if (memcmp(block, "\xFF\xFE", 2) == 0 || memcmp(block, "\xFE\xFF", 2) == 0) {
        return FAIL(pool->ctx, PPR_ERROR_FORMAT, "%s is UTF-16; save it as CSV in UTF-8", path);
    }
    return PPR_OK;
}

void ppr_records_close(ppr_records *records) {
    if (records != nullptr) {
        csv_free(&records->parser);
        if (records->file >= 0) {
            close(records->file);
        }
    }
}

/* Moves past the rest of the line, or as much of it as the block has. */
static void pass_line(ppr_records *self) {
    const size_t length = strcspn(self->block + self->at, "\r\n");
    const char end = self->block[self->at + length];
    self->line += end == '\r' || (end == '\n' && !(length == 0 && self->after_return));
    self->after_return = end == '\r';
    self->at += length + (self->at + length < self->filled);
}

bool ppr_records_restart(ppr_records *records, uint32_t line, char separator, bool peek) {
    csv_free(&records->parser);
    csv_init(&records->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_blk_size(&records->parser, 1U << 14U);
    records->at = memcmp(records->block, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    records->line = 1;
    records->after_return = false;
    records->peek = peek;
    records->status = PPR_OK;
    while (records->line < line && records->at < records->filled) {
        pass_line(records);
    }
    return records->at < records->filled;
}

static bool is_text(const unsigned char *bytes, size_t length) {
    for (size_t at = 0, step = 0; at < length; at += step) {
        step = bytes[at] < 0x80 ? bytes[at] != 0
                                : ppr_utf8_length((const char *)bytes + at, length - at);
        if (step == 0) {
            return false;
        }
    }
    return true;
}

/* The length of the space, or no-break space, that these bytes start or end with. */
static size_t space_at(const unsigned char *bytes, size_t length, bool end) {
    if (length >= 2 && memcmp(end ? bytes + length - 2 : bytes, "\xC2\xA0", 2) == 0) {
        return 2;
    }
    const unsigned char byte = length == 0 ? 0 : bytes[end ? length - 1 : 0];
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static ppr_status add_field(ppr_records *self, const unsigned char *bytes, size_t length) {
    if (!is_text(bytes, length)) {
        return malformed(
            self,
            memchr(bytes, 0, length) != nullptr
                ? "this is not UTF-8 text, as it has a NUL byte; save the file as CSV in UTF-8"
                : "this is not UTF-8 text; save the file as CSV in UTF-8");
    }
    for (size_t space = 0; (space = space_at(bytes, length, false)) > 0; length -= space) {
        bytes += space;
    }
    for (size_t space = 0; (space = space_at(bytes, length, true)) > 0;) {
        length -= space;
    }
    ppr_record *record = &self->record;
    TRY(GROW(self->pool, record->text, self->used + length + 1));
    TRY(GROW(self->pool, record->starts, record->fields + 2));
    char *field = record->text + self->used;
    memcpy(field, bytes, length);
    field[length] = '\0';
    if (ppr_csv_is_guarded(field)) {
        memmove(field, field + 1, length--);
    }
    self->used += (uint32_t)length + 1;
    record->starts[++record->fields] = self->used;
    return PPR_OK;
}

static void on_field(void *bytes, size_t length, void *user) {
    ppr_records *self = user;
    if (self->status == PPR_OK) {
        self->status = add_field(self, bytes, length);
    }
}

static void on_record(int, void *user) {
    ((ppr_records *)user)->complete = true;
}

static ppr_status parse_error(ppr_records *self) {
    if (self->status != PPR_OK) {
        return self->status;
    }
    if (csv_error(&self->parser) != CSV_EPARSE) {
        return FAIL(self->pool->ctx, PPR_ERROR_MEMORY, "out of memory in reading %s", self->path);
    }
    return malformed(self, "a quote is out of place or never closed; put the whole field in "
                           "quotes, and double those inside it");
}

/* The parser gets a line at a time, so that it ends at most one record and lines can be counted. */
static ppr_status read_record(ppr_records *self, bool *ended) {
    TRY(ppr_check_limit(self->pool->ctx, "lines", self->line, UINT32_MAX - 1));
    self->record.line = (uint32_t)self->line;
    self->record.fields = 0;
    self->used = 0;
    self->complete = false;
    for (size_t fed = 0; !self->complete && self->status == PPR_OK;) {
        if (self->at == BLOCK && !self->peek) {
            TRY(fill(self));
        }
        if (self->at == self->filled) {
            *ended = true;
            return csv_fini(&self->parser, on_field, on_record, self) == 0 ? self->status
                                                                           : parse_error(self);
        }
        const size_t from = self->at;
        pass_line(self);
        const size_t length = self->at - from;
        fed += length;
        if (fed > LONGEST_RECORD) {
            return malformed(self, "the row is longer than 4 MiB, or a quote is never closed");
        }
        if (csv_parse(&self->parser, self->block + from, length, on_field, on_record, self) !=
            length) {
            return parse_error(self);
        }
    }
    return self->status;
}

ppr_status ppr_records_next(ppr_records *records, ppr_record *record) {
    bool ended = false;
    bool empty = true;
    while (empty && !ended) {
        TRY(read_record(records, &ended));
        empty = records->used == records->record.fields;
    }
    *record = empty ? (ppr_record){} : records->record;
    return PPR_OK;
}

#else

ppr_status ppr_records_open(ppr_pool *pool, const char *path, ppr_records **) {
    return FAIL(pool->ctx, PPR_ERROR_UNSUPPORTED, "cannot read %s: libppr was built without CSV",
                path);
}

void ppr_records_close(ppr_records *) {}

bool ppr_records_restart(ppr_records *, uint32_t, char, bool) {
    return false;
}

ppr_status ppr_records_next(ppr_records *, ppr_record *) {
    return PPR_ERROR_UNSUPPORTED;
}

#endif
