/* Where the wisdom lies that was installed with this code. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Found from the place of the library or program, so that an installed tree can be moved. */
bool installed_nearby(char path[PATH_MAX]);

/* Under the prefix of the build, for a program elsewhere that has the static library. */
const char *installed_as_built(void);
