/* The kernel that a peer with no convolution needs between its two transforms. */
#pragma once

#include "engine/driver/driver.h"

typedef struct {
    const Device *device;
    void *function;
    Launch launch;
} Product;

/* Multiplies `count` complex numbers by a spectrum of `period`, which repeats. `product` must be
 * freed whatever the result. */
bool product_load(Product *product, const Device *device, hone_precision precision, int64_t count,
                  int64_t period, Error *error);
bool product_launch(const Product *product, Buffer data, Buffer spectrum, Error *error);
void product_free(Product *product);
