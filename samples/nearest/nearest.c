/* The nearest of many points. Among equals, gpupp picks the one that the serial loop would. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    float x, y, z;
} Point;

static float squared_distance(Point a, Point b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

static int nearest(int n, const Point *points, Point query) {
    float least = INFINITY;
    int place = -1;
#pragma gpu_launch
    for (int i = 0; i < n; i++) {
        float distance = squared_distance(points[i], query);
        if (distance < least) {
            least = distance;
            place = i;
        }
    }
    return place;
}

static Point lattice_point(int number, int side) {
    int layer = number / (side * side);
    int row = number / side % side;
    return (Point){(float)(number % side), (float)row, (float)layer};
}

int main(void) {
    const int side = 40;
    const int n = side * side * side;
    Point *points = malloc(n * sizeof *points);
    if (!points)
        abort();
    for (int i = 0; i < n; i++)
        points[i] = lattice_point(i, side);

    /* Each query lies halfway between a point and the next one, so the first must win. */
    const int queries = 20;
    int wrong = 0;
    for (int q = 0; q < queries; q++) {
        int expected = q * 3001;
        Point query = lattice_point(expected, side);
        query.x += 0.5F;
        wrong += nearest(n, points, query) != expected;
    }
    printf("nearest: %d of %d answers are right\n", queries - wrong, queries);
    free(points);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
