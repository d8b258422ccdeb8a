struct shape {
    int sides;
    double length;
};
struct hidden {
    char tag;
    int count;
};

const int weights[] = {2, 3, 5, 7};

static int offset(void) {
    struct hidden hidden = {1, 2};
    return hidden.count;
}

double perimeter(const struct shape *shape) { return shape->sides * shape->length + offset(); }
int unprototyped(int x) { return weights[3 - x % 4]; }
