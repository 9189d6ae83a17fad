#include "tuner/cores.h"

#include <errno.h>
#include <hwloc.h>
#include <string.h>

static void keep_near(hwloc_topology_t topology, const Device *device, hwloc_bitmap_t set) {
    hwloc_obj_t card = hwloc_get_pcidev_by_busidstring(topology, device->bus);
    hwloc_obj_t near = card ? hwloc_get_non_io_ancestor_obj(topology, card) : NULL;
    if (near && hwloc_bitmap_intersects(set, near->cpuset))
        hwloc_bitmap_and(set, set, near->cpuset);
}

bool cores_near(const Device *device, bool bind, Cores *cores, Error *error) {
    hwloc_topology_t topology = NULL;
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    /* OS devices stay filtered out: finding them would start CUDA and OpenCL in this process. */
    bool ok = set && hwloc_topology_init(&topology) == 0 &&
              hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE,
                                             *device->bus ? HWLOC_TYPE_FILTER_KEEP_ALL
                                                          : HWLOC_TYPE_FILTER_KEEP_NONE) == 0 &&
              hwloc_topology_load(topology) == 0 &&
              hwloc_get_cpubind(topology, set, HWLOC_CPUBIND_THREAD) == 0;
    if (ok) {
        keep_near(topology, device, set);
        cores->count = hwloc_bitmap_weight(set);
        hwloc_bitmap_list_snprintf(cores->list, sizeof cores->list, set);
        ok = !bind || hwloc_set_cpubind(topology, set, HWLOC_CPUBIND_THREAD) == 0;
    }
    if (!ok)
        error_set(error, HONE_DEVICE_ERROR, "hwloc cannot find or bind the processors: %s",
                  strerror(errno));
    if (topology)
        hwloc_topology_destroy(topology);
    hwloc_bitmap_free(set);
    return ok;
}
