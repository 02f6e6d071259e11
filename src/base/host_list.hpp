#pragma once

#include <span>
#include <string>

namespace ranksight {

// "cn[01-03,07],login1", as Slurm and pdsh take it. Each host comes once.
std::string host_list(std::span<const std::string> hosts);

}  // namespace ranksight
