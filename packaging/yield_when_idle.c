// Has a waiting rank of Debian's MPICH offer its core to others, as Open MPI's mpi_yield_when_idle
// does. Where ranks outnumber the free cores, each message would otherwise cost a time slice.
// MPICH calls this function of UCX on every turn of its waiting loop.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void* worker) {
  static unsigned (*real)(void*);
  static unsigned turns;
  if (!real) real = dlsym(RTLD_NEXT, "ucp_worker_progress");
  if (++turns % 32 == 0) sched_yield();
  return real(worker);
}
