#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(Error *error, hone_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    if (!error)
        return;
    Error cause = *error;
    char context[sizeof cause.message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, cause.status, "%s: %s", context, cause.message);
}
