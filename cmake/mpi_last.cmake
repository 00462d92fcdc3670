# MPI's link flags often name its library folder as a run path. In their usual place they precede
# CMake's own run path, so a program would load any other Credence installed in that folder, as in a
# conda environment. As link libraries they follow it.
function(credence_link_mpi_last language)
  if(TARGET MPI::MPI_${language} AND MPI_${language}_LINK_FLAGS MATCHES "-rpath")
    string(STRIP "${MPI_${language}_LINK_FLAGS}" flags)
    set_property(TARGET MPI::MPI_${language} PROPERTY INTERFACE_LINK_OPTIONS "")
    set_property(TARGET MPI::MPI_${language} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${flags}")
  endif()
endfunction()

credence_link_mpi_last(C)  # HDF5 brings this one
credence_link_mpi_last(CXX)
