// `ranksight record` becomes its command, so it is that process which tells the user how to go on.
#pragma once

namespace ranksight::probe {

// At the start of every process.
void prepare_last_words();

// At its end.
void say_last_words();

}  // namespace ranksight::probe
