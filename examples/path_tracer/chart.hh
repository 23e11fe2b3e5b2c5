// Draws time against the number of balls, on logarithmic axes, as SVG.
#pragma once

#include <cmath>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Series {
    const char* name;
    const char* color;
    std::vector<std::pair<int, double>> nanoseconds; ///< For one ray, by the number of balls.
};

inline void draw_chart(const std::vector<Series>& chart, const std::string& path) {
    const auto x = [](double balls) { return std::lround(70 + 110 * std::log10(balls)); };
    const auto y = [](double time) { return std::lround(300 - 65 * std::log10(time)); };
    std::ofstream svg(path);
    const auto label = [&](long at_x, long at_y, const char* anchor, const auto& text) {
        svg << "<text x='" << at_x << "' y='" << at_y << "' text-anchor='" << anchor << "'>" << text
            << "</text>\n";
    };

    svg << "<svg xmlns='http://www.w3.org/2000/svg' width='640' height='350' font-size='13' "
           "font-family='sans-serif'>\n<rect width='640' height='350' fill='white'/>\n";
    label(x(1), 24, "start", "Nanoseconds for each ray");
    label(x(100), 340, "middle", "Balls");
    for (int power = 1; power <= 10'000; power *= 10) {
        svg << "<path stroke='#ddd' d='M" << x(1) << ' ' << y(power) << 'H' << x(1e4) << 'M'
            << x(power) << ' ' << y(1) << 'V' << y(1e4) << "'/>\n";
        label(x(1) - 8, y(power) + 4, "end", power);
        label(x(power), y(1) + 18, "middle", power);
    }
    for (const Series& series : chart) {
        svg << "<polyline fill='none' stroke-width='2.5' stroke='" << series.color << "' points='";
        for (const auto& [balls, time] : series.nanoseconds)
            svg << x(balls) << ',' << y(time) << ' ';
        svg << "'/>\n";
        const auto& [balls, time] = series.nanoseconds.back();
        label(x(balls) + 8, y(time) + 4, "start", series.name);
    }
    if (!(svg << "</svg>" << std::endl)) throw std::runtime_error("cannot write " + path);
}
