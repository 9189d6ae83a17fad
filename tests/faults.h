/* The interpreter with faults on demand, for the tests of the tuner and of wisdom.
 *
 * FAULT=NAME:THREADS strikes every transform kernel but those with this many threads:
 *
 *     refuse   fails to compile          crash    kills its process when it runs
 *     stall    compiles for ever         hang     runs for ever
 *     wrong    is miscompiled            instant  is timed at a nanosecond
 *     faster   is timed at half          noise    is as fast as the others, within the noise
 *     ruin     fails, and so does all work after it
 *
 * COMPILER=NAME names another compiler, and GPU=1 makes the device count as a GPU. */
#pragma once

#include "engine/driver/driver.h"

Driver faults_driver(void);
