// Eigen, set to add in the same order on every processor. Include it in place of <Eigen/...>.
#pragma once

#define EIGEN_DONT_VECTORIZE
// Products are cut into blocks by these sizes, and otherwise by those of the caches it finds.
#define EIGEN_NO_CPUID
#define EIGEN_DEFAULT_L1_CACHE_SIZE 32768
#define EIGEN_DEFAULT_L2_CACHE_SIZE 524288
#define EIGEN_DEFAULT_L3_CACHE_SIZE 4194304

// GCC 12 sees a use after free in Eigen's resize where there is none.
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wuse-after-free"
#endif

#include <Eigen/Eigenvalues>
