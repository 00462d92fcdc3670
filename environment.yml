# Everything that builds and tests Credence, for machines without root. See docs/installation.md.
name: credence
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - openmpi
  - hdf5 * mpi_openmpi*
  - libboost-devel
  - libhwy
  - metis
  - tomlplusplus
  - cli11
  - fmt
  - pugixml
  - libutf8proc
  - nlohmann_json
  - eigen
  - zlib
  # For the tests and the Python package
  - gtest
  - gmock
  - libnetcdf
  - python 3.12.*
  - pip
