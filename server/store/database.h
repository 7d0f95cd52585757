/* What the files of the store share. */
#ifndef MOTE_DATABASE_H
#define MOTE_DATABASE_H

#include "server/store/store.h"

#include <sqlite3.h>

#define MOTE_STORE_STATEMENTS 12

struct mote_store {
    sqlite3 *writer, *reader;
    sqlite3_stmt *statements[MOTE_STORE_STATEMENTS]; /* of the writer, each prepared when first used */
    int lock;
    bool failed;
    mote_store_error failure;
};

/* Both return false. */
__attribute__((format(printf, 2, 3))) bool mote_store_fail(mote_store_error *error, const char *format, ...);
bool mote_database_fail(mote_store_error *error, sqlite3 *database, const char *place);

/* The database of `folder`, or NULL. */
sqlite3 *mote_database_open(const char *folder, int flags, mote_store_error *error);
/* The schema version; 0 for an empty file. Below 0 for a foreign, damaged or newer database. */
int mote_database_version(sqlite3 *database, mote_store_error *error);
bool mote_database_migrate(sqlite3 *database, int version, mote_store_error *error);
/* The number that `query` yields. */
bool mote_database_number(sqlite3 *database, const char *query, int64_t *number);

#endif
