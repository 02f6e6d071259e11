"""Makes the tarball that needs nothing but glibc."""
