#include "dropin/real.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <string.h>

/* Python packages may add a hash to the name. */
static int find_cufft(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    *(const char **)path = library->dlpi_name;
    return fnmatch("libcufft[.-]*", basename(library->dlpi_name), 0) == 0;
}

/* RTLD_NEXT would miss a cuFFT that came with a plug-in, as it does under Python. The library is
 * never closed, so the address stays valid. */
void *real_find(void *_Atomic *known, const char *name) {
    const char *path = NULL;
    if (!*known && dl_iterate_phdr(find_cufft, &path))
        *known = dlsym(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
    return *known;
}
