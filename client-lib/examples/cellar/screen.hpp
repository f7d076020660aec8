#pragma once

#include <SDL.h>

#include <stdexcept>
#include <string_view>

#include "world.hpp"

namespace cellar {

// The window. Everything in it is a rectangle.
class Screen {
public:
    Screen() {
        if (SDL_CreateWindowAndRenderer(width, height, SDL_WINDOW_RESIZABLE, &window_, &renderer_) != 0)
            throw std::runtime_error{SDL_GetError()};
        SDL_SetWindowTitle(window_, "Cellar");
        SDL_RenderSetLogicalSize(renderer_, width, height);
        SDL_SetRenderDrawBlendMode(renderer_, SDL_BLENDMODE_BLEND);
    }
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen() {
        SDL_DestroyRenderer(renderer_);
        SDL_DestroyWindow(window_);
    }

    void draw(const World& world, bool paused) {
        SDL_SetRenderDrawColor(renderer_, 18, 16, 24, 255);
        SDL_RenderClear(renderer_);
        drawMap(world);
        for (const Enemy& enemy : world.enemies)
            creature(enemy.at, enemy.kind == Enemy::Kind::wasp ? yellow : white);
        creature(world.player, green);
        write(world.gemsLeft() > 0 ? "FIND EVERY GEM   ARROWS MOVE   ESC PAUSES" : "YOU WIN", 12, 3);
        if (paused) {
            fill({0, 0, width, height}, {0, 0, 0, 190});
            write("PAUSED", 130, 10);
            write("ESC RESUMES", 230, 4);
            write("Q QUITS", 270, 4);
        }
        SDL_RenderPresent(renderer_);
    }

private:
    static constexpr int tilePixels = 40;
    static constexpr int width = columns * tilePixels;
    static constexpr int height = rows * tilePixels;
    static constexpr SDL_Color black{0, 0, 0, 255};
    static constexpr SDL_Color white{235, 235, 245, 255};
    static constexpr SDL_Color yellow{240, 190, 40, 255};
    static constexpr SDL_Color green{90, 210, 110, 255};
    static constexpr SDL_Color cyan{70, 210, 240, 255};
    static constexpr std::array<SDL_Color, 2> walls{{{105, 70, 55, 255}, {60, 65, 110, 255}}};

    void drawMap(const World& world) {
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; ++column) {
                const int x = column * tilePixels;
                const int y = row * tilePixels;
                const char mark = world.tile(column, row);
                if (mark == '#') fill({x + 1, y + 1, 38, 38}, walls[world.level]);
                if (mark == '*') fill({x + 13, y + 13, 14, 14}, cyan);
                for (int i = 0; mark == '>' && i < 4; ++i) fill({x + 4, y + 4 + 9 * i, 8 + 8 * i, 6}, white);
            }
        }
    }

    void creature(Spot at, SDL_Color colour) {
        const int x = static_cast<int>(at.x * tilePixels);
        const int y = static_cast<int>(at.y * tilePixels);
        fill({x - 12, y - 12, 24, 24}, colour);
        for (const int eye : {-7, 3}) fill({x + eye, y - 6, 4, 7}, black);
    }

    // Capitals, centred. Each octal digit of a letter is a row of three dots.
    void write(std::string_view text, int top, int dot) {
        static constexpr std::array<int, 26> letters{025755, 065656, 034443, 065556, 074647, 074644, 034553,
                                                     055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                                     025552, 065644, 025573, 065655, 034216, 072222, 055557,
                                                     055552, 055775, 055255, 055222, 071247};
        int left = width / 2 - static_cast<int>(text.size()) * 2 * dot;
        for (const char letter : text) {
            for (int i = 0; letter != ' ' && i < 15; ++i) {
                const bool lit = (letters.at(letter - 'A') >> (14 - i) & 1) != 0;
                if (lit) fill({left + i % 3 * dot, top + i / 3 * dot, dot, dot}, white);
            }
            left += 4 * dot;
        }
    }

    void fill(const SDL_Rect& box, SDL_Color colour) {
        SDL_SetRenderDrawColor(renderer_, colour.r, colour.g, colour.b, colour.a);
        SDL_RenderFillRect(renderer_, &box);
    }

    SDL_Window* window_ = nullptr;
    SDL_Renderer* renderer_ = nullptr;
};

}  // namespace cellar
