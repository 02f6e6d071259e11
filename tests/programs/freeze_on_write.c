/* Preloaded, it stops the whole process as it first writes to a file that has no name. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
  struct stat status;
  if (fstat(descriptor, &status) == 0 && status.st_nlink == 0) raise(SIGSTOP);
  return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}
