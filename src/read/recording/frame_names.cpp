#include "read/recording/frame_names.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"

namespace ranksight::recording {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool is_among_packages(std::string_view path) {
  return contains(path, "-packages/") || contains(path, "/lib/python") || contains(path, "/lib64/python");
}

// What follows the parameters may be " const" or a clone's number, but no further name.
std::string_view without_parameters(std::string_view name) {
  const std::size_t close = name.rfind(')');
  if (close == std::string_view::npos || name.find_first_of(":>}", close) != std::string_view::npos) return name;
  int depth = 0;
  for (std::size_t at = close; at > 0; --at) {
    depth += (name[at] == ')' ? 1 : 0) - (name[at] == '(' ? 1 : 0);
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace

Provenance provenance_of_module(std::string_view path) {
  const std::string_view name = file_name(path);
  if (starts_with_any(name, {"libgomp", "libomp", "libiomp", "libnvomp", "libcraymp"})) return Provenance::openmp;
  if (starts_with_any(name, {"libc.", "libc-2", "libpthread", "ld-linux", "ld-2", "libstdc++", "libc++", "libgcc_s",
                             "libdl", "librt.", "[vdso]"}))
    return Provenance::system;
  const bool is_library =
      starts_with_any(name, {"libm.", "libm-2", "libmvec", "libgfortran", "libquadmath", "libflang", "libifcore",
                             "libimf", "libsvml", "libintlc", "libpython", "libffi", "libhdf5", "libnetcdf",
                             "libpnetcdf", "libz.", "libmpi", "libopen-pal"}) ||
      contains(name, ".cpython-") || contains(name, ".abi3.");
  return is_library ? Provenance::library : Provenance::program;
}

bool is_library_source(std::string_view path) {
  return is_among_packages(path) || starts_with_any(path, {"<frozen", "/usr/include/", "/usr/lib/gcc/"}) ||
         contains(path, "/include/c++/");
}

bool is_openmp_function(std::string_view name) { return starts_with_any(name, {"GOMP_", "gomp_", "__kmp"}); }

bool is_formatting(std::string_view name) {
  return contains(name, "printf") || contains(name, "scanf") || contains(name, "strtod") ||
         starts_with_any(name, {"_gfortran_transfer_", "for_write_seq_fmt", "for_write_seq_lis", "for_read_seq_fmt",
                                "for_read_seq_lis"}) ||
         contains(name, "std::num_put<") || contains(name, "std::num_get<");
}

std::string plain_function_name(std::string_view name, std::string_view file) {
  const bool is_region = contains(name, "._omp_fn.") || contains(name, ".omp_outlined");
  name = without_parameters(name.substr(0, name.find(" [clone ")));
  for (const std::string_view ending :
       {"._omp_fn.", ".omp_outlined", ".part.", ".isra.", ".constprop.", ".cold", ".lto_priv."})
    name = name.substr(0, name.find(ending));
  std::string plain(name.empty() ? file_name(file) : name);
  // gfortran's symbol for a routine of a module.
  if (const std::size_t middle = plain.find("_MOD_"); plain.starts_with("__") && middle != std::string::npos)
    plain = plain.replace(middle, 5, "::").substr(2);
  return is_region ? std::string(trimmed(plain + std::string(region_ending))) : plain;
}

}  // namespace ranksight::recording
