// Which file a descriptor stands for. `fstat` is not asked, since on NFS it writes back what the program has written.
#pragma once

#include "probe/stacks/stack_table.hpp"

namespace ranksight::probe {

// 0 for a pipe, a socket, a device or a file of the kernel's. Without a table, any other is 1.
std::uint32_t number_of_descriptor(int descriptor, StackTable* table, Ticks now);

// It takes no lock and makes no system call.
bool is_known_as_no_file(int descriptor, Ticks now);

// When it is opened or closed.
void forget_descriptor(int descriptor);
void forget_descriptors();

}  // namespace ranksight::probe
