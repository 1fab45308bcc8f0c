// OMP's screen as a neighbour search. Among unit atoms, that with the largest |cosine| to a
// residual r is the nearest to r / ‖r‖ or to −r / ‖r‖.
#pragma once

#include "dictionary/dictionary.hpp"

namespace subspan {

// Whether the atoms are so many that a search skips most, and so short that it finds good ones.
bool suits_search(const AnyView& x);

// A dictionary whose screen offers only a few atoms, from the cells nearest to the residual. The
// atoms have length one or zero.
std::unique_ptr<Dictionary> searched_dictionary(const AnyView& x);

}  // namespace subspan
