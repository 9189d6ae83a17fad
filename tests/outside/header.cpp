#include <honefft.h>

int main() {
    hone_problem problem;
    return hone_problem_parse("c2c:12", &problem, nullptr) != HONE_OK || problem.length[0] != 12;
}
