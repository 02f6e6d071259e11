#include "apps/compat/gasnet_trace/program.hpp"

int main(int argc, char** argv) { return ranksight::gasnet_trace::run(argc, argv, "gasnet"); }
