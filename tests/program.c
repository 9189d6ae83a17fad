/* The whole program, with the faulty interpreter as its only driver. */
#include "cli/commands.h"
#include "tests/faults.h"

int main(int argc, char **argv) {
    Driver driver = faults_driver();
    return commands_main(argc, argv, (const Driver *const[]){&driver, NULL});
}
