#include "wisdom/shelf.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Book {
    struct Book *next;
    struct stat status; /* when it was read */
    Document document;
    Error error;
    char path[]; /* empty for an import */
} Book;

static struct {
    pthread_mutex_t lock;
    Book *books;
} shelf = {PTHREAD_MUTEX_INITIALIZER, NULL};

static Book *add_book(const char *path) {
    size_t size = strlen(path) + 1;
    Book *book = calloc(1, sizeof *book + size);
    if (book) {
        memcpy(book->path, path, size);
        book->next = shelf.books;
        shelf.books = book;
    }
    return book;
}

/* Writers replace files, so a change shows in the inode; the times cover editors. */
static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static const Book *current_book(const char *path, const struct stat *status) {
    Book *book = shelf.books;
    while (book && strcmp(book->path, path) != 0)
        book = book->next;
    if (book && is_unchanged(&book->status, status) && book->error.status != HONE_NO_MEMORY)
        return book;
    if (!book && !(book = add_book(path)))
        return NULL;
    book->status = *status;
    book->error.status = HONE_OK;
    document_free(&book->document);
    if (!document_read(&book->document, path, &book->error))
        document_free(&book->document);
    return book;
}

/* Sets `done` if the visit ends. To skip a file for want of memory would change the recipe. */
static bool visit_file(const char *path, const Identity *identity, Visit *visit, void *context,
                       bool *done) {
    struct stat status;
    Error error;
    if (stat(path, &status) != 0) {
        bool absent = errno == ENOENT || errno == ENOTDIR;
        error_set(&error, HONE_FILE_ERROR, "cannot read %s: %s", path, strerror(errno));
        *done = !absent && visit(NULL, path, error.message, context);
        return true;
    }
    const Book *book = current_book(path, &status);
    if (!book || book->error.status == HONE_NO_MEMORY)
        return false;
    if (book->error.status) {
        *done = visit(NULL, path, book->error.message, context);
    } else if (identity_equal(&book->document.identity, identity)) {
        *done = visit(&book->document, path, NULL, context);
    } else {
        error_set(&error, HONE_FILE_ERROR, "%s is for another device", path);
        *done = visit(NULL, NULL, error.message, context);
    }
    return true;
}

bool shelf_visit(const Folders *folders, const Identity *identity, Visit *visit, void *context,
                 Error *error) {
    pthread_mutex_lock(&shelf.lock);
    bool ok = true;
    bool done = false;
    for (const Book *book = shelf.books; book && !done; book = book->next)
        done = !*book->path && identity_equal(&book->document.identity, identity) &&
               visit(&book->document, "imported wisdom", NULL, context);
    for (int i = 0; ok && i < 2 * folders->count && !done; i++) {
        char path[PATH_MAX];
        folder_path(folders_at(folders, i / 2), identity, i % 2 == 0, path);
        ok = visit_file(path, identity, visit, context, &done);
    }
    pthread_mutex_unlock(&shelf.lock);
    return ok || FAIL_MEMORY(error);
}

typedef struct {
    Document *all;
    Error *error;
    bool ok;
} Collection;

static bool collect(const Document *document, const char *source, const char *reason,
                    void *context) {
    (void)source;
    (void)reason;
    Collection *collection = context;
    size_t taken = 0;
    collection->ok = !document || document_merge(collection->all, document, MERGE_NEW, &taken,
                                                 collection->error);
    return !collection->ok;
}

bool shelf_collect(const Folders *folders, const Identity *identity, Document *all, Error *error) {
    Collection collection = {all, error, document_create(all, identity, error)};
    return collection.ok && shelf_visit(folders, identity, collect, &collection, error) &&
           collection.ok;
}

bool shelf_import(const char *text, size_t length, Error *error) {
    pthread_mutex_lock(&shelf.lock); /* also for cJSON, whose parser sets a global */
    Document document;
    bool ok = document_parse(&document, text, length, error) || FAIL_IN(error, "imported wisdom");
    Book *book = ok ? add_book("") : NULL;
    if (book)
        book->document = document;
    else
        document_free(&document);
    pthread_mutex_unlock(&shelf.lock);
    return ok && (book || FAIL_MEMORY(error));
}

void shelf_clear(void) {
    pthread_mutex_lock(&shelf.lock);
    while (shelf.books) {
        Book *book = shelf.books;
        shelf.books = book->next;
        document_free(&book->document);
        free(book);
    }
    pthread_mutex_unlock(&shelf.lock);
}
