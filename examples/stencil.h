// The grid is in row order.
#define AT(x, y) ((y) * width + (x))
