#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

// The game's rules, which know nothing of sound or SDL. Distances are in tiles, and y runs down the screen.
namespace cellar {

inline constexpr int columns = 20;
inline constexpr int rows = 11;
inline constexpr int framesPerSecond = 60;

struct Spot {
    double x = 0;
    double y = 0;
};

struct Enemy {
    enum class Kind : char { wasp = 'w', ghost = 'g' };
    Kind kind;
    Spot at;
    Spot heading{1, 1};
};

// What happened in one frame.
struct News {
    bool stepped = false;
    bool tookGem = false;
    bool caught = false;
    bool changedLevel = false;
};

class World {
public:
    World() { enterLevel(); }

    News update(Spot steering) {
        News news{.stepped = walk(steering)};
        for (Enemy& enemy : enemies) move(enemy);
        char& underfoot = tileAt(player);
        news.tookGem = underfoot == '*';
        if (news.tookGem) underfoot = '.';
        news.caught = std::ranges::any_of(enemies, [&](const Enemy& each) { return distanceTo(each) < 0.6; });
        news.changedLevel = underfoot == '>';
        if (news.changedLevel) level = 1 - level;
        if (news.changedLevel || news.caught) enterLevel();
        return news;
    }

    char tile(int column, int row) const { return maps_[level][row * columns + column]; }
    long gemsLeft() const { return std::ranges::count(maps_[0] + maps_[1], '*'); }

    int level = 0;
    Spot player;
    std::vector<Enemy> enemies;

private:
    void enterLevel() {
        enemies.clear();
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; ++column) {
                const char mark = tile(column, row);
                const Spot centre{column + 0.5, row + 0.5};
                if (mark == '@') player = centre;
                if (mark == 'w' || mark == 'g') enemies.push_back({Enemy::Kind{mark}, centre});
            }
        }
    }

    // True when a foot comes down.
    bool walk(Spot steering) {
        const Spot before = player;
        slide(player, steering, 4);
        stride_ += std::hypot(player.x - before.x, player.y - before.y);
        if (stride_ < 1) return false;
        stride_ = 0;
        return true;
    }

    // A wasp bounces off the walls, and a ghost drifts through them towards the player.
    void move(Enemy& enemy) {
        if (enemy.kind == Enemy::Kind::wasp) {
            enemy.heading = slide(enemy.at, enemy.heading, 2.5);
        } else {
            const double share = 1.3 / framesPerSecond / distanceTo(enemy);
            enemy.at = {std::lerp(enemy.at.x, player.x, share), std::lerp(enemy.at.y, player.y, share)};
        }
    }

    // Moves along each axis that no wall blocks. Returns the heading, reversed where one does.
    Spot slide(Spot& at, Spot heading, double tilesPerSecond) {
        for (const auto axis : {&Spot::x, &Spot::y}) {
            Spot ahead = at;
            ahead.*axis += 0.4 * heading.*axis;
            if (tileAt(ahead) == '#') {
                heading.*axis *= -1;
            } else {
                at.*axis += heading.*axis * tilesPerSecond / framesPerSecond;
            }
        }
        return heading;
    }

    char& tileAt(Spot at) { return maps_[level][static_cast<int>(at.y) * columns + static_cast<int>(at.x)]; }
    double distanceTo(const Enemy& enemy) const {
        return std::hypot(enemy.at.x - player.x, enemy.at.y - player.y);
    }

    double stride_ = 0;
    // Walls, gems, stairs, wasps, ghosts, and @ where the player enters.
    std::array<std::string, 2> maps_{
        "####################"
        "#*...#.......#.....#"
        "#....#..w....#..@..#"
        "#....#.......#.....#"
        "#..w.....##........#"
        "#........##.....*..#"
        "#....#.......#.....#"
        "#....#.....w.#.....#"
        "#*...#*......#..>..#"
        "#....#.......#.....#"
        "####################",

        "####################"
        "#.......#.........*#"
        "#.@.....#..#####...#"
        "#.......#..#*..#.g.#"
        "#..........#...#...#"
        "#####..........#...#"
        "#*..#..#####.......#"
        "#...#......#..g....#"
        "#.......>..#.......#"
        "#..........#*......#"
        "####################"};
};

}  // namespace cellar
