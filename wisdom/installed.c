#include "wisdom/installed.h"

#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const char as_built[] = HONE_INSTALLED_WISDOM;
static const char *const routes[] = {HONE_LIBRARY_TO_WISDOM, HONE_PROGRAM_TO_WISDOM};

bool installed_nearby(char path[PATH_MAX]) {
    Dl_info symbol;
    struct link_map *module = NULL;
    if (!dladdr1(as_built, &symbol, (void **)&module, RTLD_DL_LINKMAP))
        return false;
    bool program = !*module->l_name;
    char joined[PATH_MAX];
    if (!realpath(program ? "/proc/self/exe" : module->l_name, joined))
        return false;
    strrchr(joined, '/')[1] = '\0';
    text_extend(joined, sizeof joined, "%s", routes[program]);
    return realpath(joined, path);
}

const char *installed_as_built(void) {
    return as_built;
}
