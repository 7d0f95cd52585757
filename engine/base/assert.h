/* Checks an invariant. Builds that define MOTE_ASSERTIONS, which are the sanitized tests and the fuzzers, stop where it
 * fails. In a release the condition is only type-checked. */
#ifndef MOTE_ASSERT_H
#define MOTE_ASSERT_H

#ifdef MOTE_ASSERTIONS
#include <assert.h>
#define MOTE_ASSERT(condition) assert(condition)
#else
#define MOTE_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
