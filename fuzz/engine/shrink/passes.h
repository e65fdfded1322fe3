// The shrink passes. Each tries one idea, and knows nothing of any domain.
#pragma once

#include "fuzz/engine/shrink/lower.h"
#include "fuzz/engine/shrink/search.h"

namespace sf::engine {

// structure.cpp
void reset_everything(Search& search);
/// Most failures need only the shapes, or only a few of the choices.
void reset_values(Search& search);
void reset_groups(Search& search);
/// Lowers a choice and resets the draws after it, which were shrunk to suit the old one.
void lower_choices_afresh(Search& search);
/// Replaces a node of a recursive structure by one of its children, or by any node below it.
void hoist_children(Search& search);
void hoist_subtrees(Search& search);
void swap_siblings(Search& search);
/// Moves settings out of an option, to draws of the same names elsewhere.
void move_to_namesakes(Search& search);

// lists.cpp
void delete_elements(Search& search);
/// Also lowers what counted the element: a length drawn earlier, indices held as integers.
void delete_with_dependants(Search& search);
void order_elements(Search& search);
/// Joins all the elements of a list into one that has the lists of all.
void flatten_lists(Search& search);
/// Joins two neighbours into one element that has the lists of both.
void merge_elements(Search& search);
void move_elements(Search& search);

// sizes.cpp
/// Replaces all sizes at once by the smallest that have the same order.
void rank_sizes(Search& search);
void reset_sizes(Search& search);
void lower_sizes(Search& search);
/// Swaps two sizes, so that the larger comes last.
void order_sizes(Search& search);
/// Tries smaller sizes with many fresh contents, for a failure that few values have.
void lower_sizes_afresh(Search& search);
/// Cuts slices out of the arrays, and keeps the other values as they are.
void crop_sizes(Search& search);

// scan.cpp
void scan_sizes(Search& search);

// products.cpp: sizes that make up for each other.
/// Resets one size, and makes another as large as a smaller case allows.
void move_size(Search& search);
/// Tries other sizes whose product is the same, or a little less.
void factor_sizes(Search& search);

// draws.cpp
void scan_integers(Search& search);
void lower_choices(Search& search);
void lower_numbers(Search& search);
void lower_references(Search& search);

// prune.cpp
/// Leaves only the elements that matter, and makes them 1 or -1 if that will do.
void prune_arrays(Search& search);

// arrays.cpp
/// Lowers, moves and prunes the elements until that no longer helps.
void lower_array_values(Search& search);
/// For values that fail by their differences.
void shift_array_values(Search& search);
/// Swaps two slices in all the arrays that share an axis.
void swap_slices(Search& search);

// numbers.cpp
/// Gives the integers in lists the simplest values that keep them equal or distinct.
void relabel_integers(Search& search);
/// Replaces the numbers by the smallest integers that have the same signs and order.
void rank_numbers(Search& search);
void lower_near_integers(Search& search);
void lower_equal_numbers(Search& search);
void scale_reals(Search& search);
void lower_with_neighbours(Search& search);
/// Moves a number to a later draw or array that is at its simplest.
void hand_numbers_on(Search& search);
/// Lowers a number while the later ones are as high or as low as they may be.
void lower_against_extremes(Search& search);

// related.cpp: draws that a failure ties together, so that none can move alone.
void lower_namesakes(Search& search);
void lower_pairs(Search& search);
/// Takes 1 from every size and integer at once.
void lower_all_counts(Search& search);

// trade.cpp
/// Pays for a step down with a step up that the order counts for less.
void trade(Search& search);

// exchange.cpp
/// Replaces a choice by its neighbour, such as a transpose by a step along one axis.
void exchange_choices(Search& search);

// contents.cpp
/// Drops an element or empties an array, and fills all that comes after it afresh.
void trade_contents(Search& search);

// afresh.cpp
void try_small_shapes(Search& search);

}  // namespace sf::engine
