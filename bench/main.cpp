#include "clgauge/main.hpp"

int main(int argc, char** argv) { return clgauge::main(argc, argv); }
