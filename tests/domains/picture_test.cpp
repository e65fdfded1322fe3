#include "fuzz/tensor/picture.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "fuzz/corpus/typed.h"
#include "properties/collate/contract.h"
#include "properties/kinematics/generator.h"
#include "properties/optimizer/generator.h"
#include "properties/segmentation/generator.h"

namespace sf {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

template <class Input>
Picture drawn(const Input& input) {
  Description description;
  describe(input, description);
  return description.picture();
}

/// A cell is a letter for its group, or "_" if it is hollow, and then its text.
Texts rows_of(const Picture::Grid& grid) {
  Texts rows;
  for (const Picture::Row& row : grid.rows) {
    std::string& text = rows.emplace_back(row.label + " |");
    for (const Picture::Cell& cell : row.cells) {
      text += fmt::format(" {}{}", cell.group < 0 ? '_' : "abcd"[cell.group % 4], cell.text);
    }
  }
  return rows;
}

/// A marked node has a "*".
Texts edges_of(const Picture& picture) {
  const auto name = [&](int64_t node) {
    return picture.nodes.at(node).label + (picture.nodes.at(node).marked ? "*" : "");
  };
  Texts edges;
  edges.reserve(picture.edges.size());
  for (const Picture::Edge& edge : picture.edges) {
    edges.push_back(name(edge.from) + (edge.cut ? " /" + edge.label + "/ " : " > ") +
                    name(edge.to));
  }
  return edges;
}

const collation::Supports any_batch{.ragged = collation::Ragged::any_axis,
                                    .fields = true,
                                    .optional_fields = true,
                                    .scalars = true,
                                    .pad_values = collation::PadValues::any,
                                    .left_padding = true,
                                    .multiples = true};

Picture batch_picture(std::string_view json) {
  return drawn(runner::typed_input([](Source& src) { return draw_batch(src, any_batch); }, json));
}

TEST(CollatePicture, ShowsPaddingHollowOnItsSide) {
  const Picture right = batch_picture(R"({"fields": [{"samples": [{}, {"shape": [2]}]}]})");
  EXPECT_THAT(rows_of(right.grids.at(0)), ElementsAre("0: [1] | a0 _0", "1: [2] | a0 a0"));
  const Picture left = batch_picture(
      R"({"left": true, "multiple": 3, "fields": [{"pad": -1, "samples": [{"values": [5]}]}]})");
  EXPECT_THAT(rows_of(left.grids.at(0)), ElementsAre("0: [1] | _-1 _-1 a5"));
}

TEST(CollatePicture, ScalesEachRaggedAxisAndKeepsTheLeastPadding) {
  const Picture picture = batch_picture(
      R"({"fields": [{"samples": [{"shape": [3, 96, 99]}, {"shape": [3, 48, 100]}]}]})");
  ASSERT_EQ(picture.grids.size(), 2);
  EXPECT_EQ(picture.grids[0].title, "axis 1, padded to 96, 4 to a cell");
  EXPECT_EQ(std::ranges::count(rows_of(picture.grids[0]).at(1), '_'), 12);
  EXPECT_EQ(std::ranges::count(rows_of(picture.grids[1]).at(0), '_'), 1);
  EXPECT_EQ(std::ranges::count(rows_of(picture.grids[1]).at(1), '_'), 0);
}

TEST(SegmentationPicture, StacksChannelsFirstAndInterleavesChannelsLast) {
  using enum segment::Channels;
  const Array planes = Array::from_integers(u8, {1, 2, 1, 2}, std::vector<int64_t>{1, 0, 0, 1});
  const Picture picture = drawn(segment::Masks{planes,
                                               planes.move_axis(1, -1),
                                               {.classes = 2,
                                                .pred = {segment::Form::one_hot, first},
                                                .target = {segment::Form::one_hot, last}}});
  EXPECT_THAT(rows_of(picture.grids.at(0)), ElementsAre("c0 h0 | a1 a0", "c1 h0 | b0 b1"));
  EXPECT_THAT(rows_of(picture.grids.at(1)), ElementsAre("h0 | a1 b0 a0 b1"));
}

TEST(SegmentationPicture, ColoursLabelsAndLeavesIgnoredOnesHollow) {
  const Array labels = Array::from_integers(i64, {1, 1, 3}, std::vector<int64_t>{0, 1, 2});
  const Picture picture = drawn(segment::Masks{labels, labels, {.classes = 3, .ignore_index = 2}});
  EXPECT_THAT(rows_of(picture.grids.at(0)), ElementsAre("h0 | a0 b1 c2"));
  EXPECT_THAT(rows_of(picture.grids.at(1)), ElementsAre("h0 | a0 b1 _2"));
}

TEST(KinematicsPicture, MarksTheLeavesOrElseTheJointsAtFault) {
  const auto edges = [](const kinematic::Parents& parents) {
    return edges_of(drawn(kinematic::FkInput{.parents = parents}));
  };
  EXPECT_THAT(edges({-1, 0, 0, 1}), ElementsAre("0 > 1", "0 > 2*", "1 > 3*"));
  EXPECT_THAT(edges({1, 0, 1}), ElementsAre("1* > 0*", "0* > 1*", "1* > 2"));
  EXPECT_THAT(edges({-1, 7}), ElementsAre("no joint 7 // 1*"));
}

TEST(KinematicsPicture, SaysWhatItLeavesOut) {
  kinematic::Parents star(100, 0);
  star[0] = -1;
  EXPECT_THAT(drawn(kinematic::FkInput{.parents = star}).caption, HasSubstr("48 of 100 joints"));
}

TEST(OptimizerPicture, CutsTheEdgesThatCarryNoGradient) {
  const auto edges = [](std::string_view json) {
    return edges_of(drawn(runner::typed_input(
        [](Source& src) { return draw_program(src, {}, optimization::Focus::graph); }, json)));
  };
  EXPECT_THAT(edges(R"({"parameters": [{"shape": [2]}]})"), ElementsAre("p0 [2]* > loss"));
  EXPECT_THAT(
      edges(R"({"parameters": [{"shape": [2]}], "graph": {"nodes": [{"op": "detach"},
      {"op": "tanh", "input": {"node": 0}, "no_grad": true}]}})"),
      ElementsAre("p0 [2]* /detach/ x0 detach", "x0 detach /no_grad/ x1 tanh", "x1 tanh > loss"));
}

TEST(PictureOfArrays, DrawsTheFirstArraysOfAnyShape) {
  Description description;
  description.text("note", "no array");
  EXPECT_THAT(tensor::picture_of_arrays(description.rows()).grids, IsEmpty());
  description.array("cube", Array::from_reals(f32, {2, 1, 2}, std::vector<double>{0, 0.5, NAN, 2}));
  description.array("scalar", Array(i64, {}));
  description.array("empty", Array(f32, {3, 0}));
  description.array("large", Array(u8, {100, 100}));
  description.array("fifth", Array(u8, {1}));
  const Picture picture = tensor::picture_of_arrays(description.rows());
  ASSERT_EQ(picture.grids.size(), 4);
  EXPECT_THAT(rows_of(picture.grids[0]), ElementsAre("0,0 | a0 b0.5", "1,0 | dnan b2"));
  EXPECT_THAT(rows_of(picture.grids[1]), ElementsAre(" | a0"));
  EXPECT_THAT(picture.grids[2].rows, IsEmpty());
  EXPECT_EQ(picture.caption, "large: 96 of 10000 values. The first 4 of 5 arrays.");
}

void expect_small(const Picture& picture) {
  EXPECT_LE(picture.grids.size(), 4);
  for (const Picture::Grid& grid : picture.grids) {
    EXPECT_LE(grid.rows.size(), 12);
    for (const Picture::Row& row : grid.rows) EXPECT_LE(row.cells.size(), 24);
  }
  EXPECT_LE(picture.nodes.size(), 60);
  EXPECT_NO_THROW(edges_of(picture));
}

template <class Generate>
void expect_small_pictures(const Generate& generate) {
  int64_t pictures = 0;
  const auto draw = [&](Source& src) {
    Description description;
    describe(generate(src), description);
    const Picture& picture = description.picture();
    expect_small(picture);
    expect_small(tensor::picture_of_arrays(description.rows()));
    if (!picture.grids.empty() || !picture.nodes.empty()) ++pictures;
  };
  for (int64_t index = 0; index < 500; ++index) engine::generate(draw, 1, index);
  EXPECT_GT(pictures, 200);
}

TEST(CollatePicture, IsSmallForEveryCase) {
  expect_small_pictures([](Source& src) { return draw_batch(src, any_batch); });
  expect_small_pictures([](Source& src) { return draw_invalid_batch(src, any_batch); });
  expect_small_pictures([](Source& src) { return collation::draw_invalid_batch(src, {}); });
}

TEST(SegmentationPicture, IsSmallForEveryCase) {
  using enum segment::Channels;
  using enum segment::Form;
  using enum segment::Task;
  const segment::Supports supports{
      .tasks = {multiclass, binary, multilabel},
      .preds = {{index, none}, {logits, first}, {probabilities, last}, {one_hot, first}},
      .targets = {{index, none}, {index, first}, {one_hot, last}, {rgb, last}, {rgb, wrapped}},
      .label_dtypes = {i64, u8, f32},
      .volumes = true,
      .empty_batch = true,
      .extreme_logits = true,
      .ignore_index = segment::IgnoreIndex::any,
      .checks_labels = true};
  expect_small_pictures([&](Source& src) { return draw_masks(src, supports); });
  expect_small_pictures([&](Source& src) { return draw_invalid_masks(src, supports); });
}

TEST(KinematicsPicture, IsSmallForEveryCase) {
  const kinematic::Supports supports{.forests = true, .any_numbering = true, .empty_batch = true};
  expect_small_pictures([&](Source& src) { return draw_ik_input(src, supports); });
  expect_small_pictures([&](Source& src) { return draw_flaw(src, draw_fk_input(src, supports)); });
}

TEST(OptimizerPicture, IsSmallForEveryCase) {
  using enum optimization::Focus;
  expect_small_pictures([](Source& src) { return draw_program(src, {}, graph); });
  expect_small_pictures([](Source& src) { return draw_program(src, {}, layout); });
  expect_small_pictures([](Source& src) { return optimization::draw_invalid_program(src, {}); });
}

}  // namespace
}  // namespace sf
