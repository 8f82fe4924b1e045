// Lets a program link whose allocator takes no hints: each hinted operator new gets a weak definition that drops the
// hint. The link command compiles this file with the project's flags, so it keeps to C++98 and raises no warning.
#pragma clang diagnostic ignored "-Weverything"

// A sample profile leaves the macro out, and LLVM hints these operators only where size_t has 64 bits.
#if defined(MPCONV_HINTS) && defined(__LP64__)
#include <dlfcn.h>
#include <stddef.h>

// Returns the operator of a shared library that comes later, or null. A guarded static could deadlock with the loader.
static void *find_next(void **known, const char *name)
{
	void *next = __atomic_load_n(known, __ATOMIC_RELAXED);
	if (!next) {
		next = dlsym(RTLD_NEXT, name);
		if (!next) {
			dlerror(); // The program must not take this failure for one of its own.
			next = known;
		}
		__atomic_store_n(known, next, __ATOMIC_RELAXED);
	}
	return next == known ? NULL : next;
}

#define UNPACK(...) __VA_ARGS__

// The linker learns of a definition in a function's assembly only after LTO. By then it has searched every archive for
// a real one, wherever this file stands in the command.
#define FALL_BACK(plain, parameters, arguments) \
	extern "C" void *plain parameters; \
	static void *fall_back##plain(UNPACK parameters, unsigned char hint) __asm__("mpconv" #plain); \
	__attribute__((used)) static void *fall_back##plain(UNPACK parameters, unsigned char hint) \
	{ \
		__asm__(".weak " #plain "12__hot_cold_t\n.set " #plain "12__hot_cold_t, mpconv" #plain); \
		static void *known; \
		void *next = find_next(&known, #plain "12__hot_cold_t"); \
		return next ? ((__typeof__(&fall_back##plain))next)(UNPACK arguments, hint) : plain arguments; \
	}

FALL_BACK(_Znwm, (size_t size), (size))
FALL_BACK(_Znam, (size_t size), (size))
FALL_BACK(_ZnwmRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
FALL_BACK(_ZnamRKSt9nothrow_t, (size_t size, void *tag), (size, tag))
FALL_BACK(_ZnwmSt11align_val_t, (size_t size, size_t alignment), (size, alignment))
FALL_BACK(_ZnamSt11align_val_t, (size_t size, size_t alignment), (size, alignment))
FALL_BACK(_ZnwmSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, void *tag), (size, alignment, tag))
FALL_BACK(_ZnamSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, void *tag), (size, alignment, tag))
#endif
