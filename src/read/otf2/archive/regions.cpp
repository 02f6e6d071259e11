#include "read/otf2/archive/regions.hpp"
#include <algorithm>

namespace ranksight::otf2 {
namespace {

Category category_of_region(const Definitions::Region& region) {
  switch (region.role) {
    case OTF2_REGION_ROLE_BARRIER:
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
    case OTF2_REGION_ROLE_TASK_WAIT:
    case OTF2_REGION_ROLE_THREAD_WAIT:
    case OTF2_REGION_ROLE_CRITICAL:  // the wait to get in; the work inside is a region of its own
    case OTF2_REGION_ROLE_ORDERED:
      return Category::synchronisation;
    case OTF2_REGION_ROLE_FILE_IO:
    case OTF2_REGION_ROLE_FILE_IO_METADATA:
      return Category::io;
    case OTF2_REGION_ROLE_COLL_ONE2ALL:
    case OTF2_REGION_ROLE_COLL_ALL2ONE:
    case OTF2_REGION_ROLE_COLL_ALL2ALL:
    case OTF2_REGION_ROLE_COLL_OTHER:
    case OTF2_REGION_ROLE_POINT2POINT:
    case OTF2_REGION_ROLE_RMA:
      return Category::communication;
    default:
      const bool passes_messages = region.paradigm == OTF2_PARADIGM_MPI || region.paradigm == OTF2_PARADIGM_SHMEM ||
                                   region.paradigm == OTF2_PARADIGM_GASPI;
      return passes_messages && region.role != OTF2_REGION_ROLE_ARTIFICIAL ? Category::communication
                                                                           : Category::compute;
  }
}

// Score-P gives a kernel the paradigm of its runtime, and the runtime's own calls another role.
bool is_kernel(const Definitions::Region& region, std::string_view file) {
  constexpr OTF2_Paradigm hip = 23;  // older headers lack it, and have no role for a kernel after their last
  const bool is_of_gpu =
      region.paradigm == OTF2_PARADIGM_CUDA || region.paradigm == OTF2_PARADIGM_OPENCL || region.paradigm == hip;
  const bool has_role = region.role == OTF2_REGION_ROLE_FUNCTION || region.role > OTF2_REGION_ROLE_FILE_IO_METADATA;
  return file.ends_with("_KERNEL") || (is_of_gpu && has_role && !file.ends_with("_IDLE"));
}

// EZTrace and others mark every region as the user's, MPI's included. Then only the names tell.
bool tells_paradigms(const Definitions& definitions) {
  return std::ranges::any_of(definitions.regions,
                             [](const auto& entry) { return entry.second.paradigm == OTF2_PARADIGM_MPI; });
}

}  // namespace

Regions::Regions(const Definitions& definitions, Trace& trace)
    : dense_(2 * definitions.regions.size(), FunctionId::idle) {
  const bool has_paradigms = tells_paradigms(definitions);
  for (const auto& [id, region] : definitions.regions) {
    std::string_view name = definitions.text(region.name);
    if (name.empty()) name = definitions.text(region.canonical_name);
    if (name.empty()) continue;
    const std::uint32_t known = trace.functions.size();
    const FunctionId function_id = trace.functions.intern(name);
    (id < dense_.size() ? dense_[id] : sparse_[id]) = function_id;

    Function& function = trace.functions.edit(function_id);
    const bool is_users = region.paradigm == OTF2_PARADIGM_COMPILER || region.paradigm == OTF2_PARADIGM_USER;
    if (has_paradigms && is_users && raw(function_id) >= known) {
      function.role.category = Category::compute;
      function.role.collective = Collective::none;
    }
    if (function.role.category == Category::compute) function.role.category = category_of_region(region);
    // Without a line, the "file" is a label such as "MPI".
    const std::string_view file = definitions.text(region.file);
    if (is_kernel(region, file)) function.gpu_work = GpuWork::kernel;
    const bool has_line = region.line != 0 && region.line != OTF2_UNDEFINED_UINT32;
    if (function.defined_at == SiteId::none && has_line && !file.empty()) {
      function.defined_at = trace.sites.intern(file, region.line);
    }
  }
}

}  // namespace ranksight::otf2
