// Tells a launcher's own options from the words of the program that it starts.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace ranksight::probe {

using Words = std::span<char*>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

// "--name=value" and "-name" give "name"; a word that is no option gives nothing.
std::string_view option_name(std::string_view word);

// Each with its values. A colon ends one program's arguments, and the options of the next follow.
std::vector<Words> options_in(Words words, bool is_slurm);

}  // namespace ranksight::probe
