#include <credence/main.hpp>

int main(int argc, char** argv) { return credence::main(argc, argv); }
