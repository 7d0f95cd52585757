/* Assertions about documents and their refusals. JSON is spelled as in scenes.h. */
#ifndef TEST_DOCUMENTS_H
#define TEST_DOCUMENTS_H

#include "tests/support/scenes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Makes a request that must succeed. */
void test_write(mote_document *document, const char *method, const char *path, const char *body);

/* GET at `pointer` gives `expected`, with its keys in the same order. */
void assert_value(const mote_document *document, const char *pointer, const char *expected);

/* The error has `status` and `pointer`, and its detail holds `phrase`. */
void assert_error(const mote_error *error, int status, const char *pointer, const char *phrase);
/* Under the default limits, the request gets that error and leaves `document`, which may be NULL, as it was. */
void assert_refused(const mote_document *document, const char *method, const char *path, const char *body, int status,
                    const char *pointer, const char *phrase);

#endif
