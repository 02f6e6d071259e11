/* Preloaded, it raises SIGNAL as the process writes to a file that has no name yet. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  struct stat status;
  if (fstat(descriptor, &status) == 0 && status.st_nlink == 0) raise(SIGNAL);
  return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}
