// Passes over whole subtrees.
#include <algorithm>

#include "fuzz/engine/shrink/passes.h"

namespace sf::engine {
namespace {

bool holds_draws(const Node& node) {
  return (node.kind == Kind::group || node.kind == Kind::option) && !node.children.empty();
}

/// Whether one generator could have drawn both.
bool alike(const Node& a, const Node& b) {
  return holds_draws(a) && holds_draws(b) && a.children[0].name == b.children[0].name &&
         a.children[0].kind == b.children[0].kind;
}

}  // namespace

void reset_everything(Search& search) { search.attempt(reset); }

void reset_values(Search& search) {
  search.attempt([](Node& tree) {
    visit(tree, [](Node& node) {
      if (node.kind == Kind::array || node.kind == Kind::real) reset(node);
    });
  });
}

void reset_groups(Search& search) {
  search.for_each(
      [](const Node& node) { return holds_draws(node) && node.length() > 1 && !is_simplest(node); },
      [&](const Path& path) {
        search.attempt_at(path, [](Node& node) { node.children.clear(); });
      });
}

void lower_choices_afresh(Search& search) {
  const auto is_choice = [](const Node& node) {
    return is_off_first(node) && (node.kind == Kind::choice || node.kind == Kind::flag);
  };
  search.for_each(is_choice, [&](const Path& path) {
    const Path holder(path.begin(), path.end() - 1);
    for (int64_t index = 0; index < search.at(path).value; ++index) {
      search.attempt_at(holder, [&](Node& group) {
        group.children.resize(path.back() + 1);
        set_value(group.children.back(), index);
      });
    }
  });
}

void hoist_children(Search& search) {
  search.for_each(holds_draws, [&](const Path& path) {
    for (int64_t index = 0; index < search.at(path).length();) {
      const Node& outer = search.at(path);
      const auto hoist = [&](Node& node) { node.children = outer.children[index].children; };
      index = alike(outer, outer.children[index]) && search.attempt_at(path, hoist) ? 0 : index + 1;
    }
  });
}

void hoist_subtrees(Search& search) {
  search.for_each(holds_draws, [&](const Path& path) {
    const Node outer = search.at(path);
    const auto inner = [&](const Node& node) { return &node != &outer && alike(node, outer); };
    for (const Path& below : paths_where(outer, inner)) {
      const auto hoist = [&](Node& node) { node.children = node_at(outer, below)->children; };
      if (search.attempt_at(path, hoist)) return;
    }
  });
}

void move_to_namesakes(Search& search) {
  const auto is_present = [](const Node& node) {
    return node.kind == Kind::option && holds_draws(node);
  };
  search.for_each(is_present, [&](const Path& holder) {
    std::vector<Node> settings = search.at(holder).children;
    std::erase_if(settings,
                  [](const Node& node) { return node.name.empty() || is_simplest(node); });
    for (const Node& setting : settings) {
      const auto is_namesake = [&](const Node& node) {
        return node.name == setting.name && node.kind == setting.kind && is_simplest(node);
      };
      for (const Path& namesake : search.paths(is_namesake)) {
        const auto move = [&](bool with_the_others) {
          return search.attempt([&](Node& tree) {
            Node& group = *node_at(tree, {namesake.begin(), namesake.end() - 1});
            for (Node& draw : group.children) {
              const auto moved = std::ranges::find(settings, draw.name, &Node::name);
              if (moved != settings.end() && (with_the_others || draw.name == setting.name))
                draw = *moved;
            }
            if (Node* option = node_at(tree, holder)) reset(*option);
          });
        };
        if (move(false) || move(true)) return;
      }
    }
  });
}

void swap_siblings(Search& search) {
  search.for_each(holds_draws, [&](const Path& path) {
    for (int64_t a = 0; a < search.at(path).length(); ++a) {
      for (int64_t b = a + 1; b < search.at(path).length(); ++b) {
        const Node& left = search.at(path).children[a];
        const Node& right = search.at(path).children[b];
        const bool nests = left.is_list() || left.kind == Kind::array || left.kind == Kind::group ||
                           left.kind == Kind::option;
        if (!nests || left.kind != right.kind || is_simplest(left)) continue;
        search.attempt_at(
            path, [&](Node& group) { std::swap(group.children[a].name, group.children[b].name); });
      }
    }
  });
}

}  // namespace sf::engine
