// Four functions that call each other at random, a hundred deep: nearly every call stack is new, and hardly compresses.

enum { DEPTH = 100, ROUNDS = 200000 };

typedef unsigned step_function(unsigned depth, unsigned seed);
static step_function north, east, south, west;
static step_function *const steps[] = {north, east, south, west};
static volatile unsigned sink;

#define DEFINE_STEP(name, salt) \
	static unsigned name(unsigned depth, unsigned seed) \
	{ \
		seed = seed * 1664525 + (salt); \
		if (depth) \
			sink = steps[seed >> 30](depth - 1, seed); \
		return seed; \
	}

DEFINE_STEP(north, 1)
DEFINE_STEP(east, 3)
DEFINE_STEP(south, 5)
DEFINE_STEP(west, 7)

int main(void)
{
	for (unsigned round = 0; round < ROUNDS; round++)
		sink = north(DEPTH, round * 2654435761U);
	return 0;
}
