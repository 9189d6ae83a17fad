/* Errors. A function that can fail returns false and leaves the cause in its last argument. */
#pragma once

#include "honefft.h"

typedef hone_error Error;

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Records a cause. `error` may be NULL. */
void error_set(Error *error, hone_status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts "context: " before the recorded message. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(...)`. Macros, so that static analysis sees the false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_IN(...) (error_prefix(__VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, HONE_NO_MEMORY, "out of host memory")
