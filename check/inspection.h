/* The promises about a result that are not its values. Each of these follows trial_fetch. */
#pragma once

#include "engine/verify/trial.h"

/* Nothing but the output's elements was written: guard zones and gaps are as they were, and so is
 * the input unless it may be destroyed. Overwrites the fetched output's elements. */
bool inspection_check_surroundings(Trial *trial, Error *error);

/* Runs again with NaNs in one item and huge values in another, and checks that no bit of the other
 * items changes. Leaves the trial's input spoiled. */
bool inspection_check_independence(Trial *trial, const Executable *executable, Error *error);

/* Sets the places of the fetched output that a transform may fill with anything to minus infinity.
 * False if there are none. */
bool inspection_mark_padding(Trial *trial);
