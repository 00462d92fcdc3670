#include <gtest/gtest.h>

#include "parallel/session.hpp"

int main(int argc, char** argv) {
  const credence::MpiSession mpi;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
