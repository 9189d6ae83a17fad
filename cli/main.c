#include "cli/commands.h"

int main(int argc, char **argv) {
    return commands_main(argc, argv, driver_list);
}
