// Right answer: each loop says whether it is ported. The output is the same, in the same order.
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <vector>

struct Picture {
    int height;
    std::vector<double> rows;
    double seconds = 0;

    void render() {
        for (int y = 0; y < height; y++) { // ported
            std::cout << "row " << y << " of " << height << std::endl;
            rows[y] += std::sin(y * height);
        }
        for (std::size_t y = 0; y < rows.size(); y++) { // ported
            const auto start = std::chrono::steady_clock::now();
            rows[y] *= 2;
            seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        }
    }
};

int main(int, char **words) {
    const int n = 12 + std::atoi(words[1]);
    Picture picture{n, std::vector<double>(n)};
    picture.render();
    picture.render();
    std::cout << picture.rows[3] + picture.rows[n - 1] << " " << (picture.seconds > 0) << "\n";
}
