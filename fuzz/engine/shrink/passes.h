// The shrink passes. Each tries one idea, and knows nothing of any domain.
#pragma once

#include "fuzz/engine/shrink/search.h"

namespace sf::engine {

// structure.cpp
void reset_everything(Search& search);
void reset_groups(Search& search);
/// Lowers a choice and resets the draws after it, which were shrunk to suit the old one.
void lower_choices_afresh(Search& search);
/// Replaces a node of a recursive structure by one of its children, or by any node below it.
void hoist_children(Search& search);
void hoist_subtrees(Search& search);
void swap_siblings(Search& search);
/// Moves a setting out of an option, to a draw of the same name elsewhere.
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

// draws.cpp
void lower_sizes(Search& search);
void scan_sizes(Search& search);
void scan_integers(Search& search);
void lower_choices(Search& search);
void lower_numbers(Search& search);
void lower_references(Search& search);

// arrays.cpp
void simplify_arrays(Search& search);
void move_array_values(Search& search);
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

// trade.cpp
/// Pays for a step down with a step up that the order counts for less.
void trade(Search& search);
/// Empties an array, and fills the later ones afresh.
void trade_contents(Search& search);
/// Replaces a choice by its neighbour, such as a transpose by a step along one axis.
void exchange_choices(Search& search);

// afresh.cpp
void try_small_shapes(Search& search);

}  // namespace sf::engine
