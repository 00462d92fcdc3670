// Looks up the names of work files as an NFS client does: once a name has been opened, it goes on
// meaning that file for as long as the file exists, even after a rename on another host.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char last_name[4096];
static int last_file = -1;

static int is_cached(const char* name) {
  struct stat file;
  return strcmp(name, last_name) == 0 && fstat(last_file, &file) == 0 && file.st_nlink > 0;
}

int open(const char* name, int flags, ...) {
  int (*real_open)(const char*, int, ...) = dlsym(RTLD_NEXT, "open");
  va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);
  va_end(rest);
  if (strstr(name, ".checkpoint.") == NULL) return real_open(name, flags, mode);
  if (!is_cached(name)) {
    close(last_file);
    last_file = real_open(name, O_PATH);
    snprintf(last_name, sizeof last_name, "%s", name);
  }
  char alias[32];
  snprintf(alias, sizeof alias, "/proc/self/fd/%d", last_file);
  return real_open(alias, flags, mode);
}

int open64(const char* name, int flags, ...) __attribute__((alias("open")));
