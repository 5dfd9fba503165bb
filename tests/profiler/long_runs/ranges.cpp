// The steps are in a member function, and their loops in the standard library.
#include <algorithm>
#include <iostream>
#include <vector>

struct Model {
    std::vector<double> u = std::vector<double>(1 << 16), v = u;
    long t = 0;
    bool is_done() const { return u[0] < 0; }
    void run() {
        while (!is_done()) { // member
            std::transform(u.begin(), u.end(), v.begin(), [](double x) { return 0.5 * x + 1; });
            u.swap(v);
            std::cout << t++ << '\n';
        }
    }
};

int main() { Model().run(); }
